#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using FixedWidths = Reading;

const std::string head =
    "YEAR   JAN   FEB   MAR   APR   ANN\n"
    "1981   1.0   2.0   3.0  14.0  20.0\n"
    "1982   1.0   2.0   3.0  14.0  20.0\n";

TEST_F(FixedWidths, PlaceTheCellsOfAShortRow) {
  const auto last_year = [&](const std::string& lines) {
    return shown(read_table(head + lines, {.from = "1983", .until = "1983"}));
  };
  EXPECT_EQ(last_year("1983   1.0         3.0   4.0   8.0\n1984   1.0   2.0   3.0  14.0  20.0\n"), "1 | - | 3 | 4");
  EXPECT_EQ(last_year("1983   1.0   2.0               3.0\n"), "1 | 2");
  EXPECT_EQ(last_year("1983   1.0   2.0   3.0\n"), "1 | 2 | 3");
  EXPECT_EQ(last_year("1983   1.0*        3.0\n"), "1 | - | 3");
  EXPECT_EQ(stamps(read_table("YEAR  JAN  FEB  MAR\n1981            3.0\n1982  1.0  2.0  3.0\n", {.until = "1981"})),
            "1981-03-01");
  EXPECT_EQ(shown(read_table("date     A    B\n1981-01  1.5  20\n1981-02       3\n1981-03  10   4\n")),
            "1.5 20 | - 3 | 10 4");
}

TEST_F(FixedWidths, RefuseARowThatDoesNotLineUp) {
  EXPECT_REFUSED(DataError, "line 4: expected 6 cells, found 4",
                 read_table(head + "1983   1.0   2.0             7.0\n"));
  const std::string loose = "YEAR JAN FEB MAR APR ANN\n1981 1 2 3 4 10\n1982 1 2 3 4 10\n";
  EXPECT_REFUSED(DataError, "line 4: expected 6 cells, found 5", read_table(loose + "1983 1 3 4 8\n1984 1 2 3 4 10\n"));
  EXPECT_REFUSED(DataError, "line 4: expected 6 cells, found 4", read_table(loose + "1983 2 5 7\n"));
  EXPECT_EQ(shown(read_table("YEAR JAN FEB MAR\n1981 1 2 3\n1982 1 2 3\n1983 2 5\n", {.from = "1983"})), "2 | 5");
}

TEST_F(FixedWidths, ReadTheMetOfficesStations) {
  const std::string text =
      "Oxford\nEstimated data is marked with a * after the value.\n"
      "   yyyy  mm   tmax      af    rain     sun\n"
      "              degC    days      mm   hours\n"
      "   2020  10   14.1*      0    17.7*    ---\n"
      "   2020  11   13.7       3    57.2    60.1#  Provisional\n"
      "   2020  12    5.4*      9*    2.1*   40.0#  Provisional\n";
  const Series series = read_table(text);
  EXPECT_EQ(shown(series), "14.1 0 17.7 - | 13.7 3 57.2 60.1 | 5.4 9 2.1 40");
  EXPECT_EQ(series.space.names, (Names{"tmax", "af", "rain", "sun"}));
  EXPECT_EQ(read_table(text, {.variable = {"rain"}}).variable.units, "mm");
}

}  // namespace
}  // namespace eofcast::testing
