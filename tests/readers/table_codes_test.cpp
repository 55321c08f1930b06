#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using TableCodes = Reading;

/// A yearly table that goes through `usual` forty times, and then through `last`.
std::string record(const Numbers& usual, const Numbers& last) {
  std::string text = "year,v\n";
  int year = 1800;
  for (int round = 0; round < 40; ++round)
    for (const double value : usual) text += fmt::format("{},{}\n", year++, value);
  year = 2000;
  for (const double value : last) text += fmt::format("{},{}\n", year++, value);
  return text;
}

TEST_F(TableCodes, IncludeThoseOfBuoysAndOfBmkg) {
  const auto ending = [&](const Numbers& usual, const Numbers& last) {
    return shown(read_table(record(usual, last), {.from = "2000"}));
  };
  EXPECT_EQ(ending({0.4, 6.8, 27.1}, {1, 99, 2}), "1 | - | 2");
  EXPECT_EQ(ending({0, 0, 12}, {1, 99, 99, 99, 2}), "1 | - | - | - | 2");
  EXPECT_EQ(ending({0, 2.1, 140}, {1, 8888, 2}), "1 | - | 2");
  EXPECT_EQ(shown(read_table("year,a,b\n2000,1,99.00\n2001,2,99.00\n2002,3,99.00\n")), "1 | 2 | 3");
}

TEST_F(TableCodes, LeaveARealValueOf99) {
  const auto ending = [&](const Numbers& usual, const Numbers& last) {
    return shown(read_table(record(usual, last), {.from = "2000"}));
  };
  EXPECT_EQ(ending({0, 0, 12}, {1, 99, 2}), "1 | 99 | 2");
  EXPECT_EQ(ending({0, 3, 80}, {99, 99, 99}), "99 | 99 | 99");
  EXPECT_EQ(ending({20, 150, 300}, {99, 99, 99}), "99 | 99 | 99");
  EXPECT_EQ(ending({88, 90, 92}, {99, 99, 99}), "99 | 99 | 99");
  EXPECT_EQ(ending({0, 4000, 9000}, {8888}), "8888");
  EXPECT_REFUSED(DataError, "comes twice", read_table("year,v\n2000,99\n2000,80\n2001,120\n"));
}

TEST_F(TableCodes, ReadATraceOfRainAsZero) {
  const Series series = read_table("date,prcp\n2010-01-01,T\n2010-01-02,4.3\n2010-01-03,Tr\n2010-01-04,trace\n");
  EXPECT_EQ(shown(series), "0 | 4.3 | 0 | 0");
  EXPECT_TRUE(noted(series.notes, "Read a trace (T) as 0 in 3 cells"));
  EXPECT_EQ(shown(read_table("date,prcp,mark\n2010-01-01,0,T\n2010-01-02,4.3,\n")), "0 | 4.3");
  EXPECT_REFUSED(DataError, "found 'T'", read_table("date,tmin\n2010-01-01,-3\n2010-01-02,T\n2010-01-03,1\n"));
}

TEST_F(TableCodes, AreJudgedOnItsFirstValuesWhereAStationOpensLate) {
  const io::ReadOptions options{.training_rows = [](const TimeAxis&) { return 2; }};
  EXPECT_EQ(shown(read_table("year,old,new,heat\n2000,1010,,\n2001,1003,,\n2002,1001,999.9,999.9\n2003,1002,1004,21\n",
                             {}, options)),
            "1010 - - | 1003 - - | 1001 999.9 - | 1002 1004 21");
}

TEST_F(TableCodes, AreRecodedOnRequest) {
  const std::string text = "year,a,b\n2000,0,-1\n2001,32700,4\n2002,-1,7\n";
  EXPECT_REFUSED(DataError, "add `recode = \"32700 = 0\"`", read_table(text));
  EXPECT_EQ(shown(read_table(text, {.recode = {"32700 = 0", "b: -1 7 = NA"}})), "0 - | 0 4 | -1 -");
  EXPECT_EQ(shown(read_table("year,flow\n2000,21000\n2001,32700\n")), "21000 | 32700");
  EXPECT_REFUSED(UsageError, "`recode`: expected", read_table(text, {.recode = {"32700"}}));
  io::Source decided;
  EXPECT_REFUSED(DataError, "no column or station 'c'",
                 read_table(text, {.recode = {"c: 1 = 0"}}, {.decided = &decided}));
}

TEST_F(TableCodes, OnceDecidedHoldForNewerFiles) {
  const std::string text = "date;heat;air\n13/01/2000;20,5;1001\n14/01/2000;999,9;999,9\n15/01/2000;22;1012\n";
  io::Source decided;
  const std::string first = shown(read_table(text, {}, {.decided = &decided}));
  EXPECT_EQ(first, "20.5 1001 | - 999.9 | 22 1012");
  EXPECT_EQ(shown(read(decided)), first);
  const Series newer =
      read_table("date;heat;air\n01/02/2000;1,125;999,9\n02/02/2000;999,9;-9999\n03/02/2000;3;\n", decided);
  EXPECT_EQ(shown(newer), "1.125 999.9 | - - | 3 -");
  EXPECT_EQ(stamps(newer), "2000-02-01 2000-02-02 2000-02-03");

  read_table("year,v\n2000,-2e9\n2001,2e9\n", {}, {.decided = &decided});
  EXPECT_EQ(shown(read_table("year,v\n2002,1\n2003,-999\n", decided)), "1 | -999");
}

TEST_F(TableCodes, WrongUnitsAreRelabelled) {
  const std::string text = "year,sst (K)\n2000,20\n";
  const Series series = read_table(text, {.file_units = "degC"});
  EXPECT_EQ(shown(series) + " " + series.variable.units, "20 degC");
  EXPECT_EQ(shown(read_table(text, {.units = "K", .file_units = "degC"})), "293.15");
}

}  // namespace
}  // namespace eofcast::testing
