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

}  // namespace
}  // namespace eofcast::testing
