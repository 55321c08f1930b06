#include <numbers>

#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using Grids = Reading;

TEST_F(Grids, FindsAxesByAttributeOrNameInAnyOrder) {
  const File file{{{"valid_time", {"valid_time"}, {0, 86400}, {{"Unit", "seconds since 1970-01-01"}}},
                   {"across", {"across"}, {20, 30}, {{"standard_name", "longitude"}}},
                   {"Latitude", {"Latitude"}, {10, 0}},
                   {"zlev", {"zlev"}, {0}},
                   {"v", {"across", "zlev", "Latitude", "valid_time"}, {3, 7, 1, 5, 4, 8, 2, 6}}}};
  const Series series = read_file(file);
  EXPECT_EQ(shown(series), "1 2 3 4 | 5 6 7 8");
  EXPECT_EQ(series.space.grid.y.values, (Numbers{0, 10}));
  EXPECT_EQ(series.space.grid.x.name, "across");
  EXPECT_NEAR(series.space.weight[2], std::cos(std::numbers::pi / 18), 1e-12);
}

TEST_F(Grids, KeepsSinglePrecisionCoordinatesAndInclusiveBounds) {
  File file = daily_grid(2, {0.1, 0.2, 0.3}, {20.1, 20.2});
  file["lat"].type = file["lon"].type = NC_FLOAT;
  const Series series = read_file(file, {.latitude = {0.3, 0.2}, .longitude = {20.1, 20.1}, .from = "2000-01-02"});
  EXPECT_EQ(shown(series), "110 120");
  EXPECT_EQ(series.space.latitude, (Numbers{0.2F, 0.3F}));
  EXPECT_REFUSED(DataError, "covers latitude 0.1 to 0.3", read_file(file, {.latitude = {40, 50}}));
  EXPECT_REFUSED(DataError, "runs from 2000-01-01 to 2000-01-02", read_file(file, {.from = "2001"}));
  EXPECT_REFUSED(UsageError, "two bounds", read_file(file, {.latitude = {40}}));
  EXPECT_REFUSED(UsageError, "`until`", read_file(file, {.until = "last year"}));
}

TEST_F(Grids, TreatsLongitudeAsACircle) {
  const File from_zero = daily_grid(1, {0}, counting(7, 0, 60)),
             from_date_line = daily_grid(1, {0}, counting(6, -180, 60));
  const Series whole = read_file(from_zero);
  EXPECT_EQ(shown(whole), "0 1 2 3 4 5");  // 360 repeats 0
  EXPECT_TRUE(whole.space.grid.wraps);

  const Series atlantic = read_file(from_zero, {.longitude = {-60, 60}});
  EXPECT_EQ(shown(atlantic), "5 0 1");
  EXPECT_EQ(atlantic.space.grid.x.values, (Numbers{-60, 0, 60}));
  EXPECT_FALSE(atlantic.space.grid.wraps);
  for (const double east : {-120, 240}) {
    const Series pacific = read_file(from_date_line, {.longitude = {120, east}});
    EXPECT_EQ(shown(pacific), "5 0 1");
    EXPECT_EQ(pacific.space.grid.x.values, (Numbers{120, 180, 240}));
  }
  EXPECT_EQ(read_file(from_date_line, {.longitude = {240, 300}}).space.grid.x.values, (Numbers{-120, -60}));
  EXPECT_EQ(read_file(daily_grid(1, {0}, {170, 175, -180, -175})).space.grid.x.values, (Numbers{170, 175, 180, 185}));
}

TEST_F(Grids, WeightsUnevenRowsByTheirHeight) {
  const Series series = read_file(daily_grid(1, {-1, 0, 1, 5, 9}, {0}));
  EXPECT_NEAR(series.space.weight[4] / series.space.weight[1], 4 * std::cos(std::numbers::pi / 20), 1e-9);
}

TEST_F(Grids, ChoosesALevelAndAVariable) {
  File file = daily_grid(1, {0}, {20});
  file.fields.push_back({"depth", {"depth"}, {0.494025, 10}});
  file.fields.push_back({"salt", {"time", "depth", "lat", "lon"}, {34, 35}});
  EXPECT_EQ(read_file(file).variable.name, "sst");
  EXPECT_EQ(shown(read_file(file, {.variable = {"salt"}, .level = 0.494})), "34");
  EXPECT_EQ(shown(read_file(file, {.variable = {"SALT"}, .level = 10})), "35");
  EXPECT_REFUSED(UsageError, "depth: 0.494025, 10", read_file(file, {.variable = {"salt"}}));
  EXPECT_REFUSED(DataError, "no level 5", read_file(file, {.variable = {"salt"}, .level = 5}));
  EXPECT_REFUSED(UsageError, "has no levels", read_file(file, {.level = 5}));
  EXPECT_REFUSED(DataError, "it has sst, salt", read_file(file, {.variable = {"ssh"}}));
  file["sst"].name = "ssh";
  EXPECT_REFUSED(UsageError, "choose one with `variable`", read_file(file));
}

TEST_F(Grids, MergesExperimentVersions) {
  File file = daily_grid(2, {0}, {20});
  file.fields.push_back({"expver", {"expver"}, {1, 5}});
  file["sst"] = {"sst", {"time", "expver", "lat", "lon"}, {7, gap, gap, 8}};
  EXPECT_EQ(shown(read_file(file)), "7 | 8");
}

TEST_F(Grids, UnpacksAndMasks) {
  File file = daily_grid(1, {0}, counting(5));
  const auto with = [&](nc_type type, Numbers values, std::map<std::string, Numbers> numbers) {
    file["sst"].type = type;
    file["sst"].values = std::move(values);
    file["sst"].numbers = std::move(numbers);
    return shown(read_file(file));
  };
  EXPECT_EQ(with(NC_SHORT, {100, -5, 200, -7, 4001},
                 {{"scale_factor", {0.01}},
                  {"add_offset", {20}},
                  {"_FillValue", {-5}},
                  {"missing_value", {-7}},
                  {"valid_range", {-300, 4000}}}),
            "21 22");
  EXPECT_EQ(with(NC_SHORT, {100, 3000, 3600, -300, -200}, {{"scale_factor", {0.01}}, {"valid_range", {-2.5, 35.5}}}),
            "1 30 -2");
  EXPECT_EQ(with(NC_FLOAT, {1, gap, -99.9, NC_FILL_FLOAT, 1e20}, {{"missing_value", {-99.9}}}), "1");
  EXPECT_EQ(with(NC_INT, {-2147483646, -2147483647, 0, 0, 0}, {{"scale_factor", {1e-9}}}), "-2.14748 0 0 0");
  EXPECT_EQ(with(NC_FLOAT, {1, -1000, -1e30, 2, 3}, {{"_FillValue", {-1e30}}}), "1 2 3");  // HadISST's sea ice
  file["sst"].texts = {{"_Unsigned", "true"}};
  EXPECT_EQ(with(NC_BYTE, {-1, -2, 1, 2, 3}, {{"_FillValue", {-1}}}), "254 1 2 3");
}

TEST_F(Grids, JudgesUndeclaredCodesByTheFirstStep) {
  File file = daily_grid(2, {0}, counting(3));
  file["sst"] = {"ssh", {"time", "lat", "lon"}, {5, -9999, 7, 6, -9999, 8}};
  const Series series = read_file(file);
  EXPECT_EQ(shown(series), "5 7 | 6 8");
  EXPECT_TRUE(noted(series.notes, "-9999"));
  EXPECT_EQ(shown(read_file(file, {.missing = {7}})), "5 -9999 - | 6 -9999 8");
  file["ssh"].values = {-1200, -999, 900, 0, 0, 0};
  EXPECT_EQ(shown(read_file(file)), "-1200 -999 900 | 0 0 0");
}

TEST_F(Grids, WeightsACurvilinearGridByArea) {
  File file{{{"time_counter", {"time_counter"}, {0}, {{"axis", "T"}}},
             {"time_centered", {"time_counter"}, {15}, {{"units", "days since 2015-01-01"}}},
             {"nav_lat", {"y", "x"}, {0, 0, 0, 0, 1, 1, 1, 1}},
             {"nav_lon", {"y", "x"}, {177, 178, 179, -179, 177, 178, 179, -179}},
             {"tos", {"time_counter", "y", "x"}, counting(8)}},
            {{"y", 2}, {"x", 4}}};
  const Series series = read_file(file, {.longitude = {178, 185}});
  EXPECT_EQ(shown(series), "1 2 3 5 6 7");
  EXPECT_EQ(stamps(series), "2015-01-16");
  EXPECT_EQ(series.space.grid.longitude, (Numbers{178, 179, -179, 178, 179, -179}));
  EXPECT_NEAR(series.space.weight[2] / series.space.weight[0], 2, 0.01);

  file.fields.push_back({"cell_area", {"y", "x"}, counting(8, 1)});
  file["tos"].texts = {{"cell_measures", "area: cell_area"}};
  EXPECT_EQ(read_file(file).space.weight, counting(8, 1));
}

TEST_F(Grids, PlacesProjectedGrids) {
  File file{{{"time", {"time"}, {0}, {{"units", "days since 2015-01-01"}}},
             {"y", {"y"}, {0, 25, 3000, 3025}, {{"units", "km"}}},
             {"x", {"x"}, {0, 25}, {{"units", "km"}}},
             {"crs",
              {},
              {0},
              {{"grid_mapping_name", "polar_stereographic"}},
              {{"latitude_of_projection_origin", {90}},
               {"straight_vertical_longitude_from_pole", {-45}},
               {"earth_radius", {6371000}}}},
             {"ice", {"time", "y", "x"}, counting(8), {{"grid_mapping", "crs"}}}}};
  const Space polar = read_file(file).space;
  const double colatitude = 2 * std::atan(3025.0 / 2 / 6371);
  EXPECT_NEAR(polar.latitude[6], 90 - colatitude * 180 / std::numbers::pi, 1e-6);
  EXPECT_NEAR(polar.longitude[6], 135, 1e-6);
  EXPECT_NEAR(polar.weight[6] / polar.weight[0], std::pow(std::cos(colatitude / 2), 4), 0.005);

  file["y"] = {"y", {"y"}, {0, 1, 2, 3}, {{"units", "degrees"}, {"standard_name", "grid_latitude"}}};
  file["x"] = {"x", {"x"}, {0, 1}, {{"units", "degrees"}, {"standard_name", "grid_longitude"}}};
  file["crs"] = {"crs",
                 {},
                 {0},
                 {{"grid_mapping_name", "rotated_latitude_longitude"}},
                 {{"grid_north_pole_latitude", {39.25}}, {"grid_north_pole_longitude", {-162}}}};
  const Space rotated = read_file(file).space;
  EXPECT_NEAR(rotated.latitude[2], 51.75, 1e-6);
  EXPECT_NEAR(rotated.longitude[2], 18, 1e-6);
}

TEST_F(Grids, ReadsStationsInEveryCfLayout) {
  File file = time_only({0, 1, 2}, "days since 2000-01-01");
  EXPECT_EQ(read_file(file).space.names, Names{"v"});
  file.format = NC_NETCDF4;
  file.dimensions = {{"station", 2}, {"obs", 3}, {"sample", 5}};
  file.fields.push_back({.name = "label",
                         .dimensions = {"station"},
                         .texts = {{"cf_role", "timeseries_id"}},
                         .strings = {"Hilo", "Guam"}});
  file.fields.push_back({"lat", {"station"}, {19.7, 13.4}});
  file.fields.push_back({"lon", {"station"}, {205, 144.6}});
  const auto expect_same = [&](const Names& axes, const Numbers& times, const Numbers& values) {
    file["time"] = {"time", axes, times, {{"units", "days since 2000-01-01"}}};
    file["v"] = {"v",
                 axes.size() == 1 && axes[0] != "sample" ? Names{"station", axes[0]} : axes,
                 values,
                 {{"coordinates", "time lat lon"}}};
    const Series series = read_file(file);
    EXPECT_EQ(shown(series), "1 4 | 2 - | 3 6");
    EXPECT_EQ(series.space.names, (Names{"Hilo", "Guam"}));
    EXPECT_EQ(shown(read_file(file, {.latitude = {15, 25}})), "1 | 2 | 3");
  };
  expect_same({"time"}, {0, 1, 2}, {1, 2, 3, 4, gap, 6});
  expect_same({"station", "obs"}, {0, 1, 2, 0, 2, gap}, {1, 2, 3, 4, 6, gap});
  file.fields.push_back({"link", {"station"}, {3, 2}, {{"sample_dimension", "sample"}}});
  expect_same({"sample"}, {0, 1, 2, 0, 2}, {1, 2, 3, 4, 6});
  file["link"] = {"link", {"sample"}, {0, 1, 0, 1, 0}, {{"instance_dimension", "station"}}};
  expect_same({"sample"}, {0, 0, 1, 2, 2}, {1, 4, 2, 6, 3});
}

TEST_F(Grids, AppliesAMaskByCoordinates) {
  File mask = daily_grid(1, {10, 0}, {-340, -330, -320});
  mask["sst"] = {"lsmask", {"time", "lat", "lon"}, {1, 1, 0, 0, 2, 1}};
  const std::string path = write(mask, "mask.nc");
  EXPECT_EQ(shown(read_file(daily_grid(1), {.mask = path})), "1 2 10 11");
  EXPECT_EQ(shown(read_file(daily_grid(1), {.mask = path, .mask_keep = {0}})), "0 12");
  EXPECT_REFUSED(DataError, "does not cover", read_file(daily_grid(1, {0, 50}), {.mask = path}));
}

TEST_F(Grids, CoarsensByArea) {
  File file = daily_grid(1, {0, 60}, {20, 30, 40});
  file["sst"].values = {3, 3, gap, 6, 6, 9};
  const Series series = read_file(file, {.coarsen = 2});
  EXPECT_EQ(shown(series), "4 9");
  EXPECT_EQ(series.space.grid.x.values, (Numbers{25, 40}));
  EXPECT_NEAR(series.space.weight[0], 3, 1e-9);
}

TEST_F(Grids, ConvertsUnits) {
  const auto converted = [](const char* from, const char* to) {
    Series series{{"v", from}, TimeAxis::regular({}, {.months = 1}, 1), {}, {1, 1, 273.15F}};
    return io::convert_units(series, to) ? series.values(0, 0) : missing_value;
  };
  EXPECT_TRUE(std::isnan(converted("K", "m")));
  EXPECT_TRUE(std::isnan(converted("s", "Hz")));
  EXPECT_TRUE(std::isnan(converted("psu?", "K")));
  EXPECT_TRUE(std::isnan(converted("kg m-2", "mm")));
  EXPECT_NEAR(converted("degK", "degrees C"), 0, 1e-4);
  File file = daily_grid(1, {0}, {20, 30});
  EXPECT_EQ(shown(read_file(file, {.units = "K"})), "273.15 274.15");
  file["sst"].texts["long_name"] = "SST anomaly";
  EXPECT_EQ(shown(read_file(file, {.units = "K"})), "0 1");
  EXPECT_REFUSED(DataError, "cannot be converted", read_file(file, {.units = "m"}));
}

}  // namespace
}  // namespace eofcast::testing
