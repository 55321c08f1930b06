#include <gtest/gtest.h>

#include <cmath>

#include "app/conform.hpp"
#include "app/journal_file.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "io/output/csv.hpp"
#include "io/output/forecast_reader.hpp"
#include "io/output/model_file.hpp"
#include "io/output/run_folder.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace eofcast {
namespace {

using testing::fails_with;
using testing::Scratch;

Archive every_kind_of_value() {
  Archive archive, child;
  archive.put("integer", std::int64_t{-7});
  archive.put("real", 0.25);
  archive.put("text", std::string("Niño"));
  archive.put("no_text", std::string());
  archive.put("integers", Archive::Integers{1, 1LL << 60});
  archive.put("floats", std::vector<float>{1.5F});
  archive.put("doubles", std::vector<double>{});
  archive.put("texts", Archive::Texts{"a", "", "bc"});
  archive.put("0", Matrix<float>(2, 3, 4.0F));
  child.put("no_rows", Matrix<double>(3, 0));
  archive.put_child("0", child);
  archive.put_child("nothing", {});
  return archive;
}

TEST(ModelFile, KeepsEveryKindOfValue) {
  const Scratch scratch;
  io::write_model_file({scratch.path("model.nc")}, every_kind_of_value(), {});
  const Archive read = io::read_model_file(scratch.path("model.nc"));
  EXPECT_EQ(read.get<std::int64_t>("integer"), -7);
  EXPECT_EQ(read.get<double>("real"), 0.25);
  EXPECT_EQ(read.get<std::string>("text"), "Niño");
  EXPECT_EQ(read.get<std::string>("no_text"), "");
  EXPECT_EQ(read.get<Archive::Integers>("integers"), (Archive::Integers{1, 1LL << 60}));
  EXPECT_EQ(read.get<std::vector<float>>("floats"), std::vector<float>{1.5F});
  EXPECT_TRUE(read.get<std::vector<double>>("doubles").empty());
  EXPECT_EQ(read.get<Archive::Texts>("texts"), (Archive::Texts{"a", "", "bc"}));
  EXPECT_EQ(read.get<Matrix<float>>("0")(1, 2), 4.0F);
  EXPECT_EQ(read.child("0").get<Matrix<double>>("no_rows").rows(), 3U);
  EXPECT_TRUE(read.has("nothing"));
}

/// If this fails, models of format version 1 would be refused as damaged.
TEST(ModelFile, FormatVersion1KeepsItsChecksum) {
  const Scratch scratch;
  io::write_model_file({scratch.path("model.nc")}, every_kind_of_value(), {});
  const io::NetcdfFile file = io::NetcdfFile::open(scratch.path("model.nc"));
  EXPECT_EQ(file.numbers(io::NetcdfFile::global, "format_version"), std::vector<double>{io::model_format_version});
  EXPECT_EQ(file.text(io::NetcdfFile::global, "model_checksum"),
            "d7d936054898bd6dcda6a2363b4b2645d3753c7aab9f101414a52502f5a985df");
}

TEST(ModelFile, AChangedValueIsDamage) {
  const Scratch scratch;
  io::write_model_file({scratch.path("model.nc")}, every_kind_of_value(), {});
  std::string bytes = testing::read_text(scratch.path("model.nc"));
  bytes[bytes.find("Niño")] = 'M';
  scratch.write("model.nc", bytes);
  EXPECT_TRUE(fails_with<DataError>("model.nc: the model file is damaged",
                                    [&] { io::read_model_file(scratch.path("model.nc")); }));
}

TEST(ForecastFile, ACurvilinearGridInAModelCalendarReadsBack) {
  Space space = Space::of_grid({0, 1}, {0, 1}, {0, 3});
  space.grid = {{"y", "", {0, 1}}, {"x", "", {0, 1}}, {10, 11, 12, 13}, {20, 21, 22, 23}};
  Forecast forecast{.init = 5, .valid_time = {6, 7}, .field = {Matrix<float>(2, 2, {1, 2, 3, 4})}};
  forecast.members = {Matrix<float>(2, 2, 8.0F), Matrix<float>(2, 2, 9.0F)};
  const Scratch scratch;
  io::ForecastWriter writer({scratch.path("f.nc")}, {{"2 m temp (°C)"}, space, Calendar::day360, {.seconds = 1}});
  writer.add(forecast);
  writer.close();

  const io::ForecastReader reader(scratch.path("f.nc"), "");
  EXPECT_EQ(reader.layout().variable.name, "var_2_m_temp_C");
  EXPECT_EQ(reader.layout().calendar, Calendar::day360);
  EXPECT_EQ(reader.layout().space.grid.longitude, space.grid.longitude);
  const Forecast read = reader.read(0);
  EXPECT_EQ(read.valid_time, forecast.valid_time);
  EXPECT_EQ(read.field.mean(1, 0), 3);
  EXPECT_TRUE(std::isnan(read.field.mean(1, 1)));
  EXPECT_EQ(read.field.mean(1, 3), 4);
  EXPECT_EQ(read.members.at(1)(1, 3), 9);
}

Matrix<float> noise(size_t rows, size_t columns, std::uint64_t seed) {
  Random random(seed);
  Matrix<float> values(rows, columns);
  for (float& value : values.flat()) value = static_cast<float>(20 + random.normal());
  return values;
}

bool same_bits(const Matrix<float>& a, const Matrix<float>& b) {
  return a.rows() == b.rows() && std::ranges::equal(std::as_bytes(a.flat()), std::as_bytes(b.flat()));
}

TEST(ModelFile, CompressesLargeValuesWithoutLoss) {
  Archive archive;
  archive.put("noise", noise(301, 701, 1));
  archive.put("even", std::vector<double>(200'001, 0.1));
  const Scratch scratch;
  io::write_model_file({scratch.path("model.nc")}, archive, {});
  EXPECT_LT(std::filesystem::file_size(scratch.path("model.nc")), 301 * 701 * sizeof(float));
  const Archive read = io::read_model_file(scratch.path("model.nc"));
  EXPECT_TRUE(same_bits(read.get<Matrix<float>>("noise"), noise(301, 701, 1)));
  EXPECT_EQ(read.get<std::vector<double>>("even"), archive.get<std::vector<double>>("even"));
}

/// Issues that share a chunk, with a last one that is not full; and leads in several chunks, likewise.
TEST(ForecastFile, ReadsBackBitForBitWhateverItsChunks) {
  constexpr size_t leads = 7;
  for (const auto& [issues, places] : {std::pair<size_t, size_t>(300, 3), {7, 700}, {2, 20'001}}) {
    const auto forecast = [&, places = places](size_t issue) {
      return Forecast{.init = static_cast<Instant>(issue),
                      .valid_time = std::vector<Instant>(leads),
                      .field = {noise(leads, places, issue)},
                      .members = {noise(leads, places, 1000 + issue), noise(leads, places, 2000 + issue)}};
    };
    const Scratch scratch;
    io::ForecastWriter writer({scratch.path("f.nc")},
                              {{"x"}, Space::of_stations(std::vector<std::string>(places, "s"))});
    for (size_t issue = 0; issue < issues; ++issue) writer.add(forecast(issue));
    writer.close();
    const io::ForecastReader reader(scratch.path("f.nc"), "");
    ASSERT_EQ(reader.inits().size(), issues);
    for (size_t issue = 0; issue < issues; ++issue) {
      ASSERT_TRUE(same_bits(reader.read(issue).field.mean, forecast(issue).field.mean)) << issue;
      ASSERT_TRUE(same_bits(reader.read(issue).members.at(1), forecast(issue).members[1])) << issue;
    }
    EXPECT_TRUE(reader.reference(0).climatology.empty());
  }
}

TEST(ForecastFile, HoldsEachMapOfTheReferencesOnce) {
  constexpr size_t issues = 40, leads = 12, places = 2000;
  const Matrix<float> cycle = noise(12, places, 1);
  const auto reference = [&](size_t issue) {
    Reference made{Matrix<float>(leads, places), Matrix<float>(leads, places), Matrix<float>(leads, places)};
    const Matrix<float> last = noise(1, places, 10 + issue);
    for (size_t lead = 0; lead < leads; ++lead)
      for (size_t place = 0; place < places; ++place) {
        made.climatology(lead, place) = cycle((issue + lead) % 12, place);
        made.persistence(lead, place) = made.climatology(lead, place) + (last(0, place) - 20);
        made.lower_tercile(lead, place) = place == 0 ? missing_value : made.climatology(lead, place) - 1;
      }
    for (size_t lead = 0; lead < leads; ++lead) made.persistence(lead, issue + lead) = 0;  // as if held at a bound
    return made;
  };
  const Scratch scratch;
  io::ForecastWriter writer({scratch.path("f.nc")}, {{"x"}, Space::of_stations(std::vector<std::string>(places, "s"))});
  for (size_t issue = 0; issue < issues; ++issue)
    writer.add({.valid_time = std::vector<Instant>(leads),
                .field = {Matrix<float>(leads, places)},
                .reference = reference(issue)});
  writer.close();
  EXPECT_LT(std::filesystem::file_size(scratch.path("f.nc")), (2 * 12 + issues + 20) * places * sizeof(float));

  const io::ForecastReader reader(scratch.path("f.nc"), "");
  for (size_t issue = 0; issue < issues; ++issue) {
    const Reference read = reader.reference(issue), issued = reference(issue);
    ASSERT_TRUE(same_bits(read.climatology, issued.climatology));
    ASSERT_TRUE(same_bits(read.lower_tercile, issued.lower_tercile));
    EXPECT_TRUE(read.upper_tercile.empty());
    for (size_t i = 0; i < leads * places; ++i)
      ASSERT_NEAR(read.persistence.flat()[i], issued.persistence.flat()[i], 1e-5);
  }
}

TEST(RunFolder, ShowsNothingBeforeItsCommit) {
  const Scratch scratch;
  scratch.write("a", "old");
  scratch.write("b", "old");
  {
    io::RunFolder folder(scratch.path(""));
    io::write_text(folder.draft("a"), "new");
    EXPECT_TRUE(fails_with<Error>("another run", [&] { const io::RunFolder second(scratch.path("")); }));
  }
  EXPECT_EQ(testing::read_text(scratch.path("a")), "old");
  {
    io::RunFolder folder(scratch.path(""));
    io::write_text(folder.draft("a"), "new");
    folder.commit({"a", "b", "c"});
  }
  EXPECT_EQ(testing::read_text(scratch.path("a")), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path("")), {}), 1);
}

TEST(Files, AFullDiskIsNamed) {
  EXPECT_TRUE(fails_with<Error>("scores.csv: cannot write the file: the disk is full", [] {
    io::write_text({"/dev/full", "scores.csv"}, "x");
  }));
  EXPECT_TRUE(fails_with<Error>("the disk is full", [] { io::require_room({"f", "f"}, 1e20); }));
}

TEST(Journal, ATornLastLineIsDropped) {
  const Scratch scratch;
  app::JournalFile journal(scratch.write("search.jsonl", "{1}\n{2"));
  EXPECT_EQ(journal.lines(), std::vector<std::string>{"{1}"});
  journal.append("{3}");
  EXPECT_EQ(testing::read_text(scratch.path("search.jsonl")), "{1}\n{3}\n");
}

TEST(Csv, NamesStayText) {
  const Table table{{"name", "value"}, {{"=1+1", -1.5}, {"a,\"b\"", std::nan("")}, {" @x", 2.0}}};
  EXPECT_EQ(io::csv_text(table), "name,value\n'=1+1,-1.5\n\"a,\"\"b\"\"\",\n' @x,2\n");
}

TEST(Conform, MatchesLongitudesAroundTheCircleButNoOtherResolution) {
  const Space wanted = Space::of_grid({0}, {0, 90, 180, 270}, {0, 1, 2, 3});
  EXPECT_EQ(app::match_locations(wanted, Space::of_grid({0}, {-180, -90, 0, 90}, {0, 1, 2}), {}),
            (std::vector<size_t>{2, app::unobserved, 0, 1}));
  const Space finer = Space::of_grid({0}, {0, 45, 90, 135, 180, 225, 270, 315}, {0});
  EXPECT_TRUE(fails_with<DataError>("the same grid", [&] { app::match_locations(wanted, finer, {}); }));
  EXPECT_TRUE(fails_with<DataError>("the same grid", [&] { app::match_locations(finer, wanted, {}); }));
}

}  // namespace
}  // namespace eofcast
