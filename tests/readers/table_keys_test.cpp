#include "io/inspect.hpp"
#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

class TableKeys : public Reading {
 protected:
  io::VariableSummary inspect(const std::string& text, io::Source source = {}) const {
    Monitor monitor;
    source.files = {scratch.write("data.csv", text)};
    return io::inspect(source, {}, monitor).at(0);
  }
};

TEST_F(TableKeys, NameTheColumnsOfTheTime) {
  const std::vector<std::pair<std::string, Names>> cases = {
      {"n,k,p,v\n31,1,2020,5\n1,2,2020,6\n", {"p = year", "k = month", "n = day"}},
      {"n,k,p,v\n31,1,2020,5\n1,2,2020,6\n", {"p", "k", "n"}},
      {"31 1 2020 5\n1 2 2020 6\n", {"3", "2", "1"}},
      {"sent,taken,v\n2021-05-05,2020-01-31,5\n2021-05-05,2020-02-01,6\n", {"taken"}},
      {"t,v\n0,5\n24,6\n", {"t = hours since 2020-01-31"}},
      {"date,v\n58879,5\n58880,6\n", {"date = days since 1858-11-17"}},
      {"# date: Modified Julian Date\ndate,v\n58879,5\n58880,6\n", {}},
      {"time,v\n1580428800,5\n1580515200,6\n", {}},
      {"Year,Month,Date,v\n2020,1,31,5\n2020,2,1,6\n", {}}};
  for (const auto& [text, columns] : cases) {
    const Series series = read_table(text, {.time_columns = columns});
    EXPECT_EQ(stamps(series) + ": " + shown(series), "2020-01-31 2020-02-01: 5 | 6") << text;
  }
  EXPECT_EQ(stamps(read_table("Year,Dec,Jan\n2000,1,2\n", {.time_columns = {"Year = end_year"}})),
            "1999-12-01 2000-01-01");
  EXPECT_REFUSED(DataError, "`time_columns = \"date = days since 1858-11-17\"`", read_table(cases[5].first));
  EXPECT_REFUSED(DataError, "under 'when'", read_table(cases[3].first, {.time_columns = {"when"}}));
  EXPECT_REFUSED(UsageError, "found 'moon'", read_table(cases[0].first, {.time_columns = {"k = moon"}}));
}

TEST_F(TableKeys, NameTheColumnsOfStationsAndValues) {
  const std::string text = "year,pluvio,a,b\n2000,71,1.5,2\n2000,72,3.5,4\n2001,71,5.5,6\n2001,72,7.5,8\n";
  EXPECT_REFUSED(DataError, "`station_column`", read_table(text));
  const Series series = read_table(text, {.station_column = {"pluvio"}, .value_columns = {"b"}});
  EXPECT_EQ(shown(series), "2 4 | 6 8");
  EXPECT_EQ(series.space.names, (Names{"71", "72"}));
  EXPECT_REFUSED(DataError, "no column 'c'; it has year, pluvio", read_table(text, {.value_columns = {"c"}}));
}

TEST_F(TableKeys, SkipRowsAndReadWords) {
  const std::string text = "1961-1990,7\nyear,v\n2000,1\n2001,broken\n2002,<0.1\n2000-2002,0.5\n";
  io::Source keys{.skip_rows = 1};
  EXPECT_REFUSED(DataError, "`skip_last_rows`", read_table(text, keys));
  keys.skip_last_rows = 1;
  EXPECT_REFUSED(DataError, "`missing_words = \"broken\"`", read_table(text, keys));
  keys.missing_words = {"Broken"};
  keys.recode = {"<0.1 = 0.05"};
  EXPECT_EQ(shown(read_table(text, keys)), "1 | - | 0.05");
}

TEST_F(TableKeys, AreRefusedForAGrid) {
  io::Source decided;
  EXPECT_REFUSED(UsageError, "`recode` is for tables",
                 read(write(daily_grid(2)), {.recode = {"1 = 0"}}, {.decided = &decided}));
}

TEST_F(TableKeys, KeepTheLayoutForAShorterFile) {
  io::Source decided;
  read_table("2000,1,31,5\n2000,1,30,6\n2000,2,1,7\n", {}, {.decided = &decided});
  const Series day = read_table("2000,2,2,8\n", decided);
  EXPECT_EQ(stamps(day) + ": " + shown(day), "2000-02-02: 8");
  read_table("site,year,v\nA,2000,1\nB,2000,2\n", {}, {.decided = &decided});
  EXPECT_EQ(read_table("site,year,v\nB,2001,3\n", decided).space.names, Names{"B"});
}

TEST_F(TableKeys, AsFoundReadTheSameAgain) {
  for (const char* text :
       {" 1999 2000\n1999 1 2 3 4 5 6 7 8 9 1 2 3\n2000 1 2 3 4 5 6 7 8 9 1 2 -9.9\n -9.9\n 5 N 170 120\n",
        "NDJ 1950 1\nDJF 1951 2\n", "YR MON A ANOM B ANOM\n1982 1 25 0.5 28 -0.5\n",
        "date,a,b\n1,2000-01,5,6\n2,2000-02,7,8\n", "site,lat,lon,1981,1982,1983\nA,1,36,1,3,5\nB,2,37,2,4,6\n",
        "Season,Dec,Jan\n1999/00,7,8\n", "Poste,Year,Jan,Feb,Total\n71,2000,1,2,3\n72,2000,4,5,9\n71,2001,1,2,3\n",
        "date,v\n45321,1\n45322,2\n"}) {
    io::Source found;
    const Series first = read_table(text, {}, {.found = &found}), again = read(found);
    EXPECT_EQ(shown(again) + stamps(again), shown(first) + stamps(first)) << text;
    EXPECT_EQ(again.space.names, first.space.names) << text;
  }
}

TEST_F(TableKeys, ArePrintedByInspect) {
  EXPECT_EQ(inspect("\"a \"\"b\"\"\";site;v;qc\n13/01/2000;A;1,5;0\n13/01/2000;B;-999;9\n").recipe,
            (Names{"missing = -999", R"(date_order = "dmy")", R"(decimal = "comma")",
                   R"(time_columns = "a \"b\" = date")", R"(station_column = "site")", R"(value_columns = "v")"}));
}

TEST_F(TableKeys, AreHeededByInspect) {
  const auto summary = inspect(
      "time,v\n2000-01-01T00:00,1\n2000-01-01T12:00,3\n2000-01-02T00:00,5\n2000-01-02T12:00,9\n", {.average = "day"});
  EXPECT_EQ(fmt::format("{} {} {} {}", summary.steps, summary.last, summary.least, summary.most), "2 2000-01-02 2 7");
}

}  // namespace
}  // namespace eofcast::testing
