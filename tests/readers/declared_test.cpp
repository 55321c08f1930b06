// What NetCDF files declare of their times and values, and how such files join.

#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using Declared = Reading;

/// `v` counts up from 1 over starts, in months from January 2000, and leads.
File forecasts(const Numbers& starts, Field lead) {
  lead.dimensions = {lead.name};
  const size_t count = starts.size() * lead.values.size();
  return {{{"S", {"S"}, starts, {{"units", "months since 2000-01-01"}}},
           lead,
           {"v", {"S", lead.name}, counting(count, 1)}}};
}

/// From 01:00 on 1 January 2000, as Copernicus converts them.
File accumulations(const Numbers& values, double first_hour = 1, double step = 1) {
  File file = time_only(counting(values.size(), first_hour, step), "hours since 2000-01-01");
  file["v"] = {"tp", {"time"}, values, {{"units", "m"}, {"GRIB_stepType", "accum"}}};
  return file;
}

Numbers showers(size_t hours) {
  Numbers amounts;
  for (size_t hour = 0; hour < hours; ++hour)
    amounts.push_back(hour * hour % 7 < 2 ? 0 : static_cast<double>(1 + hour % 5));
  return amounts;
}

Numbers since_midnight(Numbers amounts) {
  for (size_t hour = 0; hour < amounts.size(); ++hour) amounts[hour] += hour % 24 == 0 ? 0 : amounts[hour - 1];
  return amounts;
}

Numbers values_of(const Series& series) { return {series.values.flat().begin(), series.values.flat().end()}; }

TEST_F(Declared, AForecastIsForItsStartPlusItsLead) {
  const Field third{"L", {}, {2.5}, {{"units", "months"}}};
  EXPECT_EQ(period(read_file(forecasts({0, 1, 2}, third)), 0), "2000-03-01 to 2000-04-01");
  Field season = third;
  season.numbers["pointwidth"] = {3};
  EXPECT_EQ(period(read_file(forecasts({4, 16, 28}, season)), 1), "2001-06-01 to 2001-09-01");
  EXPECT_EQ(stamps(read_file(forecasts({0, 1}, {"forecastMonth", {}, {2}}))), "2000-02-01 2000-03-01");
  EXPECT_EQ(stamps(read_file(forecasts({0.8, 1.8}, {"forecastMonth", {}, {1}}))), "2000-02-01 2000-03-01");
  EXPECT_EQ(stamps(read_file(forecasts({0}, {"step", {}, {24, 48}, {{"units", "hours"}}}))), "2000-01-02 2000-01-03");
  EXPECT_REFUSED(DataError, "expected its lead", read_file(forecasts({0, 1}, {"lead", {}, {1}})));
}

TEST_F(Declared, LevelChoosesALeadByItsValue) {
  const File file = forecasts({0, 1}, {"L", {}, {1.5, 0.5}, {{"units", "months"}}});
  EXPECT_REFUSED(UsageError, "choose one with `level`", read_file(file));
  const Series series = read_file(file, {.level = 1.5});
  EXPECT_EQ(shown(series), "1 | 3");
  EXPECT_EQ(period(series, 0), "2000-02-01 to 2000-03-01");
  for (const double start : {0, 1}) write(forecasts({start}, file.fields[1]), fmt::format("start{}.nc", start));
  EXPECT_EQ(period(read(scratch.path("start*"), {.level = 0.5}), 1), "2000-02-01 to 2000-03-01");
}

TEST_F(Declared, ASeasonalMeanThroughCfgribIsForTheMonthThatItsStepEnds) {
  File file = forecasts({0}, {"step", {}, {31, 60, 91}, {{"units", "days"}}});
  file.fields.push_back({"valid_time", {"step"}, {31, 60, 91}, {{"units", "days since 2000-01-01"}}});
  EXPECT_EQ(stamps(read_file(file)), "2000-02-01 2000-03-01 2000-04-01");
  file["v"].texts["GRIB_dataType"] = "fcmean";
  EXPECT_EQ(stamps(read_file(file)), "2000-01-01 2000-02-01 2000-03-01");
  file = forecasts({0, 1, 2}, {"step", {}, {29, 31}, {{"units", "days"}}});
  file["v"] = {"v", {"S", "step"}, {gap, 1, 2, gap, gap, 3}, {{"GRIB_dataType", "fcmean"}}};
  EXPECT_EQ(stamps(read_file(file)), "2000-01-01 2000-02-01 2000-03-01");
  EXPECT_EQ(shown(read_file(file)), "1 | 2 | 3");
}

TEST_F(Declared, StartsAndLeadsThatRepeatNoTimeAreOneRecord) {
  File file = forecasts({0, 2}, {"step", {}, {1, 2}, {{"units", "hours"}}});
  file["S"].texts["units"] = "hours since 2000-01-01";
  const Series series = read_file(file);
  EXPECT_EQ(shown(series), "1 | 2 | 3 | 4");
  EXPECT_EQ(series.time.label(3), "2000-01-01T04:00:00");
}

TEST_F(Declared, AnAccumulationEndsAtItsStampUnlessItHasBeenResampled) {
  const Series hours = read_file(accumulations(showers(48)));
  EXPECT_EQ(period(hours, 0), "2000-01-01 to 2000-01-01T01:00:00");
  EXPECT_EQ(values_of(hours), showers(48));
  EXPECT_EQ(stamps(read_file(accumulations(showers(48)), {.average = "day"})), "2000-01-01 2000-01-02");
  File days = accumulations({1, 2, 3}, 24, 24);
  EXPECT_EQ(period(read_file(days), 0), "2000-01-02 to 2000-01-03");
  days.fields.push_back({"expver", {"time"}, {1, 1, 1}});
  EXPECT_EQ(period(read_file(days), 0), "2000-01-01 to 2000-01-02");
}

TEST_F(Declared, RunningTotalsBecomeAmountsAcrossFiles) {
  const Numbers amounts = showers(72), totals = since_midnight(amounts);
  write(accumulations({totals.begin(), totals.begin() + 23}), "a.nc");
  write(accumulations({totals.begin() + 23, totals.end()}, 24), "b.nc");
  EXPECT_EQ(values_of(read(scratch.path("?.nc"))), amounts);
  File bare = accumulations(totals);
  bare["tp"].texts = {{"units", "m"}, {"long_name", "Total precipitation"}};
  EXPECT_EQ(values_of(read_file(bare)), amounts);
  // The first total of the second file has none before it.
  EXPECT_EQ(values_of(read(scratch.path("b.nc"))), Numbers(amounts.begin() + 24, amounts.end()));
}

TEST_F(Declared, AFluxOfEitherSignIsToldFromItsTotalsAtAnyLongitude) {
  for (int noon = 0; noon < 24; ++noon) {
    for (const double night : {0, -8}) {
      Numbers flux;
      for (int hour = 0; hour < 240; ++hour)
        flux.push_back(std::max(night, std::round(100 * std::cos((hour - noon) * M_PI / 12))));
      for (const Numbers& stored : {flux, since_midnight(flux)}) {
        File file = accumulations(stored);
        file["tp"].name = "sshf";
        EXPECT_EQ(values_of(read_file(file)), flux) << noon << " " << night;
      }
    }
  }
}

TEST_F(Declared, SumsWhoseBoundsStartTogetherAreRunningTotals) {
  File file = time_only({1, 2, 3}, "days since 2000-01-01");
  file.dimensions["nv"] = 2;
  file.fields.push_back({"time_bnds", {"time", "nv"}, {0, 1, 0, 2, 0, 3}});
  file["v"].values = {5, 5, 7};
  file["v"].texts["cell_methods"] = "time: sum";
  const Series series = read_file(file);
  EXPECT_EQ(shown(series), "5 | 0 | 2");
  EXPECT_EQ(period(series, 2), "2000-01-03 to 2000-01-04");
}

TEST_F(Declared, ClimatologyBoundsGivePeriodsButAClimatologyIsNoRecord) {
  File file = time_only({31, 60}, "days since 2000-01-01");
  file.dimensions["nv"] = 2;
  file["time"].texts["climatology"] = "edges";
  file.fields.push_back({"edges", {"time", "nv"}, {0, 31, 31, 60}});
  EXPECT_EQ(period(read_file(file), 0), "2000-01-01 to 2000-02-01");
  file["edges"].values = {0, 3684, 31, 3712};
  EXPECT_REFUSED(DataError, "not a record in time", read_file(file));
}

TEST_F(Declared, MapsWithoutATimeAxisGoByTheirCoverage) {
  const auto first_period = [&](const std::vector<std::pair<std::string, std::string>>& coverages) {
    for (size_t i = 0; i < coverages.size(); ++i) {
      File file = daily_grid(1);
      file.fields.erase(file.fields.begin());
      file["sst"].dimensions = {"lat", "lon"};
      file.texts = {{"time_coverage_start", coverages[i].first}, {"time_coverage_end", coverages[i].second}};
      write(file, fmt::format("map{}.nc", i));
    }
    return period(read(scratch.path("map*")), 0);
  };
  EXPECT_EQ(first_period({{"2020-12-31T12:30:00.000Z", "2021-01-31T14:30:00.000Z"},
                          {"2021-01-31T12:05:00Z", "2021-03-01T02:55:00Z"}}),
            "2021-01-01 to 2021-02-01");
  EXPECT_EQ(first_period({{"2020-12-31T12:30:00Z", "2021-01-01T14:30:00Z"}, {"20210102T001000Z", "20210103T025500Z"}}),
            "2021-01-01 to 2021-01-02");
}

TEST_F(Declared, ReadsTheCalendarsOfAtomicTimeAndDatesAsNumbers) {
  EXPECT_EQ(stamps(read_file(time_only({0, 1}, "days since 2020-02-28", "tai"))), "2020-02-28 2020-02-29");
  EXPECT_EQ(stamps(read_file(time_only({0, 86401}, "seconds since 2016-12-31", "utc"))), "2016-12-31 2017-01-01");
  EXPECT_EQ(stamps(read_file(time_only({20010101, 20010201}, "1"))), "2001-01-01 2001-02-01");
}

TEST_F(Declared, AbsoluteZeroIsMissingButADifferenceOfZeroIsNot) {
  File file = daily_grid(1, {0}, counting(3));
  const auto with = [&](const char* units, Numbers values, const io::Source& source = {}) {
    file["sst"].texts["units"] = units;
    file["sst"].values = std::move(values);
    return shown(read_file(file, source));
  };
  EXPECT_EQ(with("K", {0, 0, 290}), "290");
  EXPECT_EQ(with("degC", {-273.15, -89, 0}), "-89 0");
  EXPECT_EQ(with("K", {0, -2, 0.5}, {.units = "degC"}), "0 -2 0.5");
  EXPECT_EQ(with("hPa", {999.9, 1003, 0}), "999.9 1003 0");
  file["sst"].texts["units_metadata"] = "temperature: difference";
  EXPECT_EQ(with("degC", {0, 5, 10}, {.units = "degF"}), "0 9 18");
  EXPECT_EQ(shown(read_table("date,t\n2000-01-01,0\n2000-01-02,280\n2000-01-03,281\n", {.file_units = "K"})),
            "280 | 281");
}

TEST_F(Declared, TheFlagsOfAQuantityAreMissingAndThoseOfAMaskAreNot) {
  File file = daily_grid(1, {0}, counting(3));
  file["sst"] = {"ice",   {"time", "lat", "lon"}, {50, 251, 254}, {{"units", "%"}}, {{"flag_values", {251, 254}}},
                 NC_SHORT};
  EXPECT_EQ(shown(read_file(file)), "50");
  file["ice"].texts.clear();
  EXPECT_EQ(shown(read_file(file)), "50 251 254");
}

TEST_F(Declared, AValidRangeOfUnsignedBytesMayBeSigned) {
  File file = daily_grid(1, {0}, counting(3));
  file["sst"] = {"ice", {"time", "lat", "lon"}, {1, -56, -2}, {}, {{"valid_range", {0, -6}}}, NC_BYTE};
  EXPECT_EQ(shown(read_file(file)), "1 200");
  file.format = NC_NETCDF4;
  file["ice"] = {"ice", {"time", "lat", "lon"}, {1, 200, 254}, {}, {}, NC_UBYTE};
  int id = 0;
  const signed char range[] = {0, -6};
  ASSERT_EQ(nc_open(write(file).c_str(), NC_WRITE, &id), NC_NOERR);
  nc_put_att_schar(id, 3, "valid_range", NC_BYTE, 2, range);
  nc_close(id);
  EXPECT_EQ(shown(read(scratch.path("data.nc"))), "1 200");
}

TEST_F(Declared, AStandardParallelTellsThePoleAndAMappingItsAxes) {
  for (const double parallel : {70, -70}) {
    File file = time_only({0}, "days since 2000-01-01");
    file["v"] = {"v", {"time", "y", "x"}, {1, 2}, {{"grid_mapping", "wgs: lat lon crs: x y"}}};
    file.fields.insert(
        file.fields.end(),
        {{"y", {"y"}, {0}, {{"units", "km"}}},
         {"x", {"x"}, {0, 100}, {{"units", "km"}}},
         {"wgs", {}, {0}, {{"grid_mapping_name", "latitude_longitude"}}},
         {"crs", {}, {0}, {{"grid_mapping_name", "polar_stereographic"}}, {{"standard_parallel", {parallel}}}}});
    EXPECT_NEAR(read_file(file).space.latitude.at(1), std::copysign(89.077, parallel), 1e-3);
  }
}

TEST_F(Declared, FindsVariablesAndTheirAxesInGroups) {
  File file = daily_grid(2, {0}, {20});
  file.format = NC_NETCDF4;
  file.fields.pop_back();
  const auto add_group = [&](const char* name, const Numbers& values) {
    int id = 0, group = 0, variable = 0, dimensions[3];
    ASSERT_EQ(nc_open(scratch.path("data.nc").c_str(), NC_WRITE, &id), NC_NOERR);
    for (int i = 0; i < 3; ++i) nc_inq_dimid(id, file.fields[i].name.c_str(), &dimensions[i]);
    nc_def_grp(id, name, &group);
    nc_def_var(group, "sst", NC_DOUBLE, 3, dimensions, &variable);
    nc_put_var_double(group, variable, values.data());
    nc_close(id);
  };
  const std::string path = write(file);
  add_group("day", {1, 2});
  EXPECT_EQ(shown(read(path, {.latitude = {-1, 1}})), "1 | 2");
  add_group("night", {3, 4});
  EXPECT_REFUSED(UsageError, "day_sst, night_sst", read(path));
  EXPECT_EQ(shown(read(path, {.variable = {"night/sst"}})), "3 | 4");
}

TEST_F(Declared, EcmwfsMonthlyRainIsPerDayUnlessItsSizeRulesThatOut) {
  File file = time_only({0, 1}, "months since 2000-01-01");
  const auto is_daily = [&](double value, const char* units, const io::Source& source = {}) {
    file.fields[1] = {
        "tp", {"time"}, {value, value}, {{"units", units}, {"GRIB_stepType", "avgad"}, {"GRIB_units", "m"}}};
    return read_file(file, source).variable.is_daily_amount;
  };
  EXPECT_TRUE(is_daily(0.02, "m"));
  EXPECT_TRUE(is_daily(5, "mm"));
  EXPECT_TRUE(is_daily(5, "m", {.file_units = "mm"}));
  EXPECT_FALSE(is_daily(150, "mm"));
  EXPECT_REFUSED(DataError, "file_units = \"mm/day\"", is_daily(20, "mm"));
  EXPECT_FALSE(is_daily(20, "mm", {.file_units = "mm/day"}));
  EXPECT_EQ(shown(read_file(file, {.units = "cm/day", .file_units = "mm/day"})), "2 | 2");
}

TEST_F(Declared, ACurvilinearMaskGoesByItsPositions) {
  const auto grid = [](const char* name, const Numbers& latitudes, const Numbers& values) {
    File file = time_only({0}, "days since 2000-01-01");
    file.dimensions = {{"y", 2}, {"x", 2}};
    file["v"] = {name, {"time", "y", "x"}, values};
    file.fields.insert(file.fields.end(), {{"lat", {"y", "x"}, latitudes}, {"lon", {"y", "x"}, {0, 1, 0, 1}}});
    return file;
  };
  const File data = grid("sst", {10, 10.1, 11, 11.1}, {1, 2, 3, 4});
  const auto masked = [&](const File& file, const Numbers& latitudes) {
    return shown(read_file(file, {.mask = write(grid("mask", latitudes, {1, 1, 0, 1}), "mask.nc")}));
  };
  EXPECT_EQ(masked(data, {10, 10.1, 11, 11.1}), "1 2 4");
  EXPECT_EQ(masked(data, {11, 11.1, 10, 10.1}), "2 3 4");
  EXPECT_EQ(masked(daily_grid(1, {10.2, 10.9}, {0.1}), {10, 10.1, 11, 11.1}), "0");
  EXPECT_REFUSED(DataError, "does not cover", masked(data, {-50, -50.1, -51, -51.1}));
}

TEST_F(Declared, FinalDataGoBeforePreliminaryOnes) {
  const auto record = [](double first_day, const Numbers& values) {
    File file = time_only(counting(values.size(), first_day), "days since 2000-01-01");
    file["v"].values = values;
    return file;
  };
  const std::string final_file = write(record(1, {2, 3}), "final.nc");
  const auto joined = [&](const File& older, const std::string& name) {
    return shown(read({.files = {write(older, name), final_file}}));
  };
  File older = record(0, {1, 7, 8, 9});
  EXPECT_EQ(joined(older, "a.nc"), "1 | 7 | 8 | 9");
  EXPECT_EQ(joined(older, "a_preliminary.nc"), "1 | 2 | 3 | 9");
  older.texts["title"] = "Analysis, Version 2.1 - Inter";
  EXPECT_EQ(joined(older, "a.nc"), "1 | 2 | 3 | 9");
  older.texts["title"] = "ERA-Interim";
  older.format = NC_NETCDF4;
  older.fields.push_back({.name = "expver", .dimensions = {"time"}, .strings = {"0001", "0001", "0005", "0005"}});
  EXPECT_EQ(joined(older, "a.nc"), "1 | 7 | 3 | 9");
  older["expver"] = {"expver", {"expver"}, {5, 1}};
  older["v"] = {"v", {"time", "expver"}, {0, 1, gap, 7, 8, gap, 9, gap}};
  EXPECT_EQ(joined(older, "a.nc"), "1 | 7 | 3 | 9");
}

TEST_F(Declared, KeysForContainersAreRefusedForAPlainFile) {
  io::Source decided;
  const std::string path = write(daily_grid(1));
  EXPECT_REFUSED(UsageError, "is for workbooks", read(path, {.sheet = "a"}, {.decided = &decided}));
  EXPECT_REFUSED(UsageError, "is for archives", read(path, {.unpack = "*"}, {.decided = &decided}));
}

TEST_F(Declared, ADamagedFileStopsOnlyAForecastThatMayNeedIt) {
  for (int month = 1; month <= 4; ++month) {
    write(time_only({month - 1.0}, "months since 2000-01-01"), fmt::format("v_2000-{:02}.nc", month));
    scratch.write(fmt::format("t_2000-{:02}.csv", month), fmt::format("date,t\n2000-{:02},{}\n", month, month));
  }
  for (const auto& [glob, oldest, newest] :
       {std::tuple("v_*", "v_2000-01.nc", "v_2000-05.nc"), {"t_*", "t_2000-01.csv", "t_2000-05.csv"}}) {
    const std::string files = scratch.path(glob);
    scratch.write(oldest, "");
    const Series series = read(files, {}, {.last_rows = 3});
    EXPECT_EQ(stamps(series), "2000-02-01 2000-03-01 2000-04-01");
    EXPECT_TRUE(noted(series.notes, oldest));
    EXPECT_REFUSED(DataError, oldest, read(files, {}, {.last_rows = 4}));
    EXPECT_REFUSED(DataError, oldest, read(files));
    scratch.write(newest, "");
    EXPECT_REFUSED(DataError, newest, read(files, {}, {.last_rows = 2}));
  }
}

}  // namespace
}  // namespace eofcast::testing
