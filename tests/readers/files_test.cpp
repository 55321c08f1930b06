#include <nlohmann/json.hpp>

#include "core/platform.hpp"
#include "io/inspect.hpp"
#include "io/limits.hpp"
#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using Files = Reading;

File days(const Numbers& times, const Numbers& values) {
  File file = daily_grid(times.size(), {0}, {90, 270});
  file["time"].values = times;
  file["sst"].values = values;
  return file;
}

std::vector<io::VariableSummary> inspect(const std::string& path) {
  Monitor monitor;
  return io::inspect({.files = {path}}, {}, monitor);
}

TEST_F(Files, JoinsByCoordinatesDespiteOrderPackingUnitsAndConvention) {
  File later = days({2, 3}, {60, 50, 80, 70});
  later["lon"].values = {-90, 90};
  later["sst"].texts["units"] = "K";
  later["sst"].numbers = {{"scale_factor", {0.1}}, {"add_offset", {273.15}}};
  later["sst"].type = NC_SHORT;
  write(later, "a.nc");
  write(days({0, 1}, {1, 2, 3, 4}), "b.nc");
  const Series series = read(scratch.path("*.nc"));
  ASSERT_EQ(series.values.flat().size(), 8U);
  for (size_t i = 0; i < 8; ++i) EXPECT_NEAR(series.values.flat()[i], i + 1, 1e-4);
  EXPECT_EQ(series.space.grid.x.values, (Numbers{90, 270}));

  write(daily_grid(1), "c.nc");
  EXPECT_REFUSED(DataError, "must share a grid", read(scratch.path("*.nc")));
}

TEST_F(Files, ReportsOverlapsGapsAndEmptySteps) {
  write(days({0, 1, 2, 3}, {gap, gap, 1, 1, 2, 2, gap, gap}), "z.nc");
  write(days({2, 3, 4, 6, 7}, {9, 9, 3, 3, gap, gap, 6, gap, gap, gap}), "a.nc");
  const Series series = read(scratch.path("?.nc"));
  EXPECT_EQ(shown(series), "1 1 | 2 2 | 3 3 | - - | - - | 6 -");
  EXPECT_TRUE(noted(series.notes, "overlap at 1 step (2000-01-03)"));
  EXPECT_TRUE(noted(series.notes, "missing at 1 step (2000-01-05)"));
  EXPECT_TRUE(noted(series.notes, "leave out 1 step (2000-01-06)"));
  EXPECT_EQ(shown(read(scratch.path("?.nc"), {}, {.last_rows = 4})), "3 3 | - - | - - | 6 -");
  const io::VariableSummary summary = inspect(scratch.path("?.nc")).at(0);
  EXPECT_EQ(std::tuple(summary.steps, summary.gaps, summary.first, summary.last),
            std::tuple(5U, 1U, "2000-01-02", "2000-01-07"));
  EXPECT_DOUBLE_EQ(summary.mean, 18.0 / 7);
}

TEST_F(Files, JoinsMonthsAcrossAChangeOfCalendar) {
  write(time_only({0, 30}, "days since 2007-11-01", "360_day"), "old.nc");
  write(time_only({14, 45}, "days since 2008-01-01"), "new.nc");
  EXPECT_EQ(stamps(read(scratch.path("*.nc"))), "2007-11-01 2007-12-01 2008-01-15 2008-02-15");
}

TEST_F(Files, JoinsStationFilesByPosition) {
  for (const auto& [name, first_day, latitude] :
       {std::tuple("a.nc", 0, 10.0), {"b.nc", 1, 20.0}, {"c.nc", 2, 10.001}}) {
    File file = time_only(counting(2, first_day), "days since 2000-01-01");
    file.fields.insert(file.fields.end(), {{"lat", {}, {latitude}}, {"lon", {}, {5}}});
    write(file, name);
  }
  EXPECT_EQ(shown(read(scratch.path("*.nc"))), "1 - | 2 1 | 1 2 | 2 -");
}

TEST_F(Files, OpensOnlyTheNewestFilesForTheLastRows) {
  for (int day = 0; day < 60; ++day) {
    const File file = days({1.0 * day}, {1.0 * day, gap});
    write(file, fmt::format("sst_2000{:03}.nc", day));
    write(file, fmt::format("shuffled_{}.nc", 1000 + day * 7 % 60));
  }
  EXPECT_EQ(shown(read(scratch.path("shuffled*"), {}, {.last_rows = 3})), "57 | 58 | 59");
  EXPECT_EQ(shown(read(scratch.path("sst*"), {.until = "2000-01-05"}, {.last_rows = 2})), "3 | 4");
  scratch.write("sst_2000001.nc", "");
  EXPECT_EQ(shown(read(scratch.path("sst*"), {}, {.last_rows = 3})), "57 | 58 | 59");
  EXPECT_REFUSED(DataError, "sst_2000001.nc: the file is empty", read(scratch.path("sst*")));
}

TEST_F(Files, FindsLocationsThatTheSamplesMissed) {
  // Large enough to be sampled, mostly never written, and chunked along time.
  constexpr size_t steps = 900, side = 100;
  File file = daily_grid(1, counting(side, -50), counting(side));
  file["time"].values = counting(steps);
  file["sst"] = {.name = "sst", .dimensions = {"time", "lat", "lon"}, .type = NC_FLOAT, .chunks = {steps, 10, 10}};
  file.format = NC_NETCDF4;
  const std::string path = write(file);
  int id = 0;
  ASSERT_EQ(nc_open(path.c_str(), NC_WRITE, &id), NC_NOERR);
  const auto put = [&](std::vector<size_t> start, std::vector<size_t> count, double value) {
    EXPECT_EQ(nc_put_vara_double(id, 3, start.data(), count.data(), Numbers(steps, value).data()), NC_NOERR);
  };
  put({0, 99, 99}, {steps, 1, 1}, 1);
  put({7, 3, 0}, {1, 1, side}, 2);
  nc_close(id);
  const Series series = read(path);
  ASSERT_EQ(series.space.size(), side + 1);
  EXPECT_EQ(series.space.cells.front(), 3 * side);
  EXPECT_EQ(std::tuple(series.values(7, 0), series.values(7, side - 1), series.values(8, side)), std::tuple(2, 2, 1));
  EXPECT_TRUE(std::isnan(series.values(8, 0)));
}

TEST_F(Files, NamesTheCauseForAnUnreadableFile) {
  const auto read_bytes = [&](const std::string& bytes) { read(scratch.write("bad.nc", bytes)); };
  EXPECT_REFUSED(DataError, "absent.nc: no such file", read(scratch.path("absent.nc")));
  EXPECT_REFUSED(DataError, "*.grib: no file matches", read(scratch.path("*.grib")));
  EXPECT_REFUSED(DataError, "bad.nc: the file is empty", read_bytes(""));
  EXPECT_REFUSED(DataError, "bad.nc: cannot unpack", read_bytes("\x1f\x8b\x08 and so on"));
  EXPECT_REFUSED(DataError, "bad.nc: cannot unpack", read_bytes("PK\x03\x04 and so on"));
  EXPECT_REFUSED(DataError, "bad.nc: expected data, found an HTML", read_bytes("\n<!DOCTYPE html><p>Log in"));
  EXPECT_REFUSED(DataError, "starts with 'Not found'", read_bytes("Not found"));
  std::filesystem::create_directory(scratch.path("store"));
  EXPECT_REFUSED(DataError, "found a folder", read(scratch.path("store")));
  for (const int format : {0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4}) {
    for (const char* unlimited : {"", "time"}) {
      File file = daily_grid(3);
      std::tie(file.format, file.unlimited) = std::pair(format, unlimited);
      const std::string bytes = read_text(write(file));
      EXPECT_NO_THROW(read_bytes(bytes));
      EXPECT_REFUSED(DataError, "bad.nc: the file is truncated", read_bytes(bytes.substr(0, bytes.size() - 1)));
      EXPECT_REFUSED(DataError, "bad.nc: the file is truncated", read_bytes(bytes.substr(0, 60)));
    }
  }
}

TEST_F(Files, GlobsWithinAFolderOfAnyName) {
  std::filesystem::create_directory(scratch.path("run [1]"));
  write(daily_grid(1), "run [1]/a.nc");
  EXPECT_EQ(shown(read("*.nc", {}, {.folder = scratch.path("run [1]")})), "0 1 2 10 11 12");
}

TEST_F(Files, RefusesWhatIsTooLargeBeforeReadingIt) {
  File file = daily_grid(1);
  file.format = NC_NETCDF4;
  file["sst"] = {.name = "sst", .dimensions = {"time", "lat", "lon"}, .type = NC_FLOAT, .chunks = {1, 2, 3}};
  file["lat"].values = file["lon"].values = counting(40000, 0, 0.001);
  EXPECT_REFUSED(DataError, "1600000000 cells, past the limit", read_file(file));
  EXPECT_REFUSED(DataError, "counting its gaps", read_file(time_only({0, 1, 2, 3e8}, "seconds since 2000-01-01")));
  EXPECT_REFUSED(DataError, "x.nc needs 1000000000.00 GB", io::require_memory(1e18, "x.nc"));
}

TEST_F(Files, MemoryAtHandHeedsControlGroups) {
  for (const char* folder : {"proc/self", "sys/fs/cgroup/jobs/ours"})
    std::filesystem::create_directories(scratch.path(folder));
  scratch.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  EXPECT_EQ(platform::memory_at_hand(scratch.path("")), 8000 * 1024);
  scratch.write("proc/self/cgroup", "0::/jobs/ours\n");
  scratch.write("sys/fs/cgroup/jobs/ours/memory.max", "max\n");
  scratch.write("sys/fs/cgroup/jobs/memory.max", "5000\n");
  scratch.write("sys/fs/cgroup/jobs/memory.current", "3000\n");
  scratch.write("sys/fs/cgroup/jobs/memory.stat", "anon 2500\ninactive_file 400\nactive_file 100\n");
  EXPECT_EQ(platform::memory_at_hand(scratch.path("")), 2500);
}

TEST_F(Files, InspectNamesAStationThatStopped) {
  const auto summaries = inspect(scratch.write("g.csv", "date,a,b\n2000-01-01,1,2\n2000-01-02,2,\n2000-01-03,3,\n"));
  EXPECT_TRUE(noted(summaries.at(0).notes, "end early: b (2000-01-01)."));
}

TEST_F(Files, InspectDescribesWhatCannotBeForecast) {
  File file = daily_grid(6);
  file["time"].values = {0, 10, 20, 21.5, 37, 47};
  file.fields.push_back({"land", {"lat", "lon"}, {0, 0, 1, 1, 1, 0}});
  file.fields.push_back({"void", {"time", "lat", "lon"}, Numbers(36, gap), {{"units", "\xb0\x1b"}}});
  const auto summaries = inspect(write(file));
  ASSERT_EQ(summaries.size(), 3U);
  EXPECT_TRUE(noted(summaries[0].problems, "uneven"));
  EXPECT_EQ(summaries[0].steps, 6U);
  EXPECT_EQ(summaries[1].mean, 0.5);
  EXPECT_TRUE(noted({io::inspection_text(summaries)}, "problem  All its values are missing"));
  EXPECT_EQ(io::inspection_text(summaries).find('\x1b'), std::string::npos);
  const auto json = nlohmann::json::parse(io::inspection_json(summaries))["variables"];
  EXPECT_EQ(json[0]["last"], "2000-02-17");
  EXPECT_TRUE(json[2]["mean"].is_null());
}

TEST_F(Files, InspectAgreesWithXarrayOnRealFiles) {
  EOFCAST_NEEDS_SHARED_DATA();
  for (const auto& expected : nlohmann::json::parse(read_text(shared_file("data/expected.json")))) {
    SCOPED_TRACE(expected.dump());
    auto found = nlohmann::json::parse(
        io::inspection_json(inspect(shared_file("data/" + expected["file"].get<std::string>()))))["variables"];
    while (!expected["variable"].is_null() && found.at(0)["name"] != expected["variable"]) found.erase(0);
    EXPECT_TRUE(!expected["variable"].is_null() || found.size() == 1);
    for (const char* key : {"steps", "locations"}) EXPECT_EQ(found[0][key], expected[key]);
    for (const char* key : {"first", "last"})
      EXPECT_TRUE(found[0][key].get<std::string>().starts_with(expected[key].get<std::string>()));
    EXPECT_NEAR(found[0]["mean"].get<double>() / expected["mean"].get<double>(), 1, 2e-6);
  }
  const Series winters = read(shared_file("data/rainfall/hgt_djf.nc"));
  EXPECT_EQ(period(winters, 0), "1947-12-01 to 1948-03-01");
}

}  // namespace
}  // namespace eofcast::testing
