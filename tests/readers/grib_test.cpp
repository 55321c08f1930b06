#include <eccodes.h>
#include <zlib.h>

#include <cmath>

#include "io/inspect.hpp"
#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using Grib = Reading;
using Keys = std::vector<std::pair<const char*, double>>;

/// One of the library's samples, changed. A value of -1 is missing.
std::string encode(const char* sample, const Keys& keys, const Numbers& values, const char* grid = nullptr) {
  codes_handle* message = codes_grib_handle_new_from_samples(nullptr, sample);
  size_t size = grid == nullptr ? 0 : std::string_view(grid).size();
  EXPECT_TRUE(grid == nullptr || codes_set_string(message, "gridType", grid, &size) == 0);
  for (const Keys& some :
       {Keys{{"dataTime", 0}, {"missingValue", -1}, {"bitmapPresent", 1}, {"bitsPerValue", 16}}, keys}) {
    for (const auto& [key, value] : some) {
      int type = 0;
      codes_get_native_type(message, key, &type);
      const int status = type == CODES_TYPE_DOUBLE ? codes_set_double(message, key, value)
                                                   : codes_set_long(message, key, std::lround(value));
      EXPECT_EQ(status, 0) << key;
    }
  }
  EXPECT_EQ(codes_set_double_array(message, "values", values.data(), values.size()), 0);
  const void* bytes = nullptr;
  codes_get_message(message, &bytes, &size);
  std::string text(static_cast<const char*>(bytes), size);
  codes_handle_delete(message);
  return text;
}

/// A message on a grid of 2 x 3 cells across the Greenwich meridian, from north to south.
std::string grib_message(const char* sample, double date, double level, const Numbers& values) {
  return encode(sample,
                {{"Ni", 3},
                 {"Nj", 2},
                 {"latitudeOfFirstGridPointInDegrees", 10},
                 {"latitudeOfLastGridPointInDegrees", 0},
                 {"longitudeOfFirstGridPointInDegrees", 350},
                 {"longitudeOfLastGridPointInDegrees", 10},
                 {"iDirectionIncrementInDegrees", 10},
                 {"jDirectionIncrementInDegrees", 10},
                 {"dataDate", date},
                 {"level", level}},
                values);
}

/// A section of a small GRIB 2 message.
std::string section(const std::string& message, char number) {
  const auto length = [&](size_t at) { return size_t{static_cast<unsigned char>(message[at + 3])}; };
  size_t at = 16;
  while (message[at + 4] != number) at += length(at);
  return message.substr(at, length(at));
}

TEST_F(Grib, ReadsBothEditions) {
  for (const char* sample : {"regular_ll_pl_grib1", "regular_ll_pl_grib2"}) {
    const std::string bytes = grib_message(sample, 20000102, 500, {9, 9999, -1, 6, 7, 8}) +
                              grib_message(sample, 20000101, 850, Numbers(6, 0)) +
                              grib_message(sample, 20000101, 500, {4, 5, -1, 1, 2, 3});
    const std::string path = scratch.write("data.grib", bytes);
    const Series series = read(path, {.level = 500});
    EXPECT_EQ(shown(series), "1 2 3 4 5 | 6 7 8 9 9999");
    EXPECT_EQ(stamps(series), "2000-01-01 2000-01-02");
    EXPECT_EQ(series.space.grid.x.values, (Numbers{-10, 0, 10}));
    Monitor monitor;
    EXPECT_EQ(io::inspect({.files = {path}}, {}, monitor).at(0).locations, 6U);
    EXPECT_REFUSED(DataError, "truncated", read(scratch.write("cut.grib", bytes.substr(0, bytes.size() - 9))));
  }
}

/// A message on a grid of one cell.
std::string point_message(const char* sample, const Keys& keys, double value) {
  Keys all = {{"Ni", 1}, {"Nj", 1}, {"bitmapPresent", 0}};
  for (const char* key :
       {"latitudeOfFirstGridPoint", "latitudeOfLastGridPoint", "longitudeOfFirstGridPoint", "longitudeOfLastGridPoint"})
    all.emplace_back(key, 0);
  all.insert(all.end(), keys.begin(), keys.end());
  return encode(sample, all, {value});
}

TEST_F(Grib, AMonthlyMeanIsForItsOwnMonth) {
  std::string seasonal, statistical;
  for (const auto& [month, days] : {std::pair(1, 31), {2, 29}}) {
    seasonal += point_message("regular_ll_sfc_grib1",
                              {{"localDefinitionNumber", 16},
                               {"dataDate", 20000001 + 100 * month},
                               {"timeRangeIndicator", 10},
                               {"endStep", 24 * days},
                               {"verifyingMonth", 200000 + month}},
                              1);
    statistical += point_message("regular_ll_sfc_grib2",
                                 {{"productDefinitionTemplateNumber", 8},
                                  {"typeOfStatisticalProcessing", 0},
                                  {"dataDate", 20000101},
                                  {"indicatorOfUnitOfTimeRange", 3},
                                  {"forecastTime", month - 1},
                                  {"indicatorOfUnitForTimeRange", 3},
                                  {"lengthOfTimeRange", 1},
                                  {"yearOfEndOfOverallTimeInterval", 2000},
                                  {"monthOfEndOfOverallTimeInterval", month + 1},
                                  {"dayOfEndOfOverallTimeInterval", 1},
                                  {"hourOfEndOfOverallTimeInterval", 0}},
                                 1);
  }
  for (const std::string& bytes : {seasonal, statistical}) {
    const Series series = read(scratch.write("months.grib", bytes));
    EXPECT_EQ(stamps(series), "2000-01-01 2000-02-01");
    EXPECT_EQ(period(series, 1), "2000-02-01 to 2000-03-01");
  }
}

TEST_F(Grib, TotalsFromTheStartOfAForecastBecomeAmountsCompressedOrNot) {
  std::string bytes;
  for (const auto& [hours, total] : {std::pair(0, 0), {6, 2}, {12, 2}, {18, 7}})
    bytes += point_message(
        "regular_ll_sfc_grib1",
        {{"dataDate", 20000101}, {"indicatorOfParameter", 228}, {"timeRangeIndicator", 4}, {"P1", 0}, {"P2", hours}},
        total);
  const Series series = read(scratch.write("totals.grib", bytes));
  EXPECT_EQ(shown(series), "2 | 0 | 5");
  EXPECT_EQ(period(series, 1), "2000-01-01T06:00:00 to 2000-01-01T12:00:00");
  gzFile packed = gzopen(scratch.path("totals.grib.gz").c_str(), "wb");
  gzwrite(packed, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(packed);
  EXPECT_EQ(shown(read(scratch.path("totals.grib.gz"))), "2 | 0 | 5");
}

TEST_F(Grib, FinalEra5GoesBeforeEra5t) {
  const auto day = [](double date, double expver, double value) {
    std::string bytes = point_message("regular_ll_sfc_grib1", {{"dataDate", date}}, value);
    bytes[bytes.find("0001") + 3] = static_cast<char>('0' + expver);
    return bytes;
  };
  scratch.write("a.grib", day(20000101, 5, 9) + day(20000101, 1, 1) + day(20000102, 5, 9) + day(20000103, 5, 9));
  scratch.write("b.grib", day(20000102, 1, 2));
  EXPECT_EQ(shown(read(scratch.path("?.grib"))), "1 | 2 | 9");
}

TEST_F(Grib, ReadsEveryFieldOfAMessage) {
  const std::string same_bitmap("\0\0\0\6\6\xfe", 6);
  std::string bytes;
  for (const double day : {1, 2}) {
    const auto at_level = [&](double level) {
      return grib_message("regular_ll_pl_grib2", 20000100 + day, level, {level + day, 5, -1, 1, 2, 3});
    };
    std::string message = at_level(500);
    for (const double level : {700, 850}) {
      const std::string other = at_level(level);
      message.insert(message.size() - 4, section(other, 4) + section(other, 5) +
                                             (level == 700 ? same_bitmap : section(other, 6)) + section(other, 7));
    }
    message[14] = static_cast<char>(message.size() / 256);
    message[15] = static_cast<char>(message.size() % 256);
    bytes += message;
  }
  const std::string path = scratch.write("three.grib", bytes);
  EXPECT_EQ(shown(read(path, {.level = 500})), "1 2 3 501 5 | 1 2 3 502 5");
  EXPECT_EQ(shown(read(path, {.level = 700})), "1 2 3 701 5 | 1 2 3 702 5");
  EXPECT_EQ(shown(read(path, {.level = 850})), "1 2 3 851 5 | 1 2 3 852 5");
  bytes[bytes.rfind(same_bitmap) + 2] = 9;
  EXPECT_REFUSED(DataError, "damaged", read(scratch.write("bad.grib", bytes), {.level = 500}));
}

TEST_F(Grib, WeighsThePointsOfAReducedGridByArea) {
  for (const char* sample : {"reduced_gg_pl_32_grib1", "reduced_gg_pl_32_grib2"}) {
    const Series series = read(scratch.write("reduced.grib", encode(sample, {}, counting(6114, 200, 1))));
    ASSERT_EQ(series.space.size(), 6114U);
    EXPECT_NEAR(series.space.latitude[1], 87.8638, 1e-3);
    EXPECT_NEAR(series.space.longitude[1], 18, 1e-3);
    EXPECT_EQ(series.values(0, 1), 201);
    // Over a sphere, the square of the sine of latitude has a mean of a third.
    double sum = 0, area = 0;
    for (size_t i = 0; i < series.space.size(); ++i) {
      sum += series.space.weight[i] * std::pow(std::sin(series.space.latitude[i] * M_PI / 180), 2);
      area += series.space.weight[i];
    }
    EXPECT_NEAR(sum / area, 1.0 / 3, 1e-3);
  }
}

TEST_F(Grib, PlacesAndWeighsAProjectedGrid) {
  const Keys keys = {{"shapeOfTheEarth", 6},
                     {"Nx", 3},
                     {"Ny", 4},
                     {"numberOfDataPoints", 12},
                     {"latitudeOfFirstGridPointInDegrees", 60},
                     {"longitudeOfFirstGridPointInDegrees", 20},
                     {"LaDInDegrees", 60},
                     {"orientationOfTheGridInDegrees", 20},
                     {"DxInMetres", 100e3},
                     {"DyInMetres", 100e3},
                     {"jScansPositively", 1}};
  const Series series =
      read(scratch.write("polar.grib", encode("GRIB2", keys, counting(12, 0, 1), "polar_stereographic")));
  EXPECT_EQ(shown(series), "0 1 2 3 4 5 6 7 8 9 10 11");
  // Each row is 100 km further north, where the map's scale is 1 + sin(60) over 1 + sin(latitude).
  EXPECT_NEAR(series.space.latitude[3], 60.90, 0.01);
  EXPECT_NEAR(series.space.longitude[3], 20, 0.01);
  const auto scale = [&](size_t cell) { return 1 + std::sin(series.space.latitude[cell] * M_PI / 180); };
  EXPECT_NEAR(series.space.weight[7] / series.space.weight[4], std::pow(scale(7) / scale(4), 2), 1e-3);
}

}  // namespace
}  // namespace eofcast::testing
