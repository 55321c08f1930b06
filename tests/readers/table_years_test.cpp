#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using SplitYears = Reading;

TEST_F(SplitYears, GiveEachMonthItsCalendarYear) {
  for (const char* text : {
           "Water Year,Nov,Dec,Jan\n1999,,,\n2000,7,8,9\n",
           "Gauge,Water Year,Nov,Dec,Jan\n1500,2000,7,8,9\n",
           "End year,Nov,Dec,Jan,Total\n2000,7,8,9,24\n",
           "Start year,Nov,Dec,Jan\n1999,7,8,9\n",
           "Season,Nov,Dec,Jan\n1998/99,,,\n1999/00,7,8,9\n",
           "Year Nov Dec Jan\n1999-2000 7 8 9\n",
           "WY,10,11,12,1,2,3,4,5,6,7,8,9\n2000,,7,8,9,,,,,,,,\n",
           "water_year,month,flow\n2000,11,7\n2000,12,8\n2000,1,9\n",
           "season,month,rain\n1999/00,Nov,7\n1999/00,Dec,8\n1999/00,Jan,9\n",
           "WY,year,month,flow\n2000,1999,11,7\n2000,1999,12,8\n2000,2000,1,9\n",
       }) {
    SCOPED_TRACE(text);
    const Series series = read_table(text);
    EXPECT_EQ(shown(series), "7 | 8 | 9");
    EXPECT_EQ(stamps(series), "1999-11-01 1999-12-01 2000-01-01");
  }
}

TEST_F(SplitYears, GiveEachSeasonItsCalendarYear) {
  for (const char* text : {"Water Year,OND,JFM,AMJ,JAS\n2000,1,2,3,4\n", "Season,OND,JFM,AMJ,JAS\n1999/00,1,2,3,4\n"}) {
    EXPECT_EQ(period(read_table(text), 0), "1999-10-01 to 2000-01-01") << text;
    EXPECT_EQ(period(read_table(text), 3), "2000-07-01 to 2000-10-01") << text;
  }
  EXPECT_EQ(period(read_table("Start year,MAM,JJA,SON,DJF\n1999,1,2,3,4\n"), 3), "1999-12-01 to 2000-03-01");
  EXPECT_EQ(period(read_table("Year,DJF,MAM,JJA,SON\n1999,1,2,3,4\n"), 0), "1998-12-01 to 1999-03-01");
  EXPECT_EQ(period(read_table("Winter,DJF\n2001-02,1\n2002-03,2\n"), 1), "2002-12-01 to 2003-03-01");
  EXPECT_EQ(period(read_table("Water Year,flow\n2001,1\n2002,2\n"), 1), "2001-10-01 to 2002-10-01");
}

TEST_F(SplitYears, AreRefusedWhereTheLabelIsAmbiguous) {
  EXPECT_REFUSED(DataError,
                 "1981 may mean 1981/82 or 1980/81; for the first add `time_columns = [\"Year = start_year\"]`",
                 read_table("Year,Nov,Dec,Jan\n1981,1,2,3\n"));
  EXPECT_REFUSED(DataError, "end_year", read_table("Year,MAM,JJA,SON,DJF\n1981,1,2,3,4\n"));
  EXPECT_REFUSED(DataError, "end_year", read_table("Year,Month,v\n1981,11,1\n1981,12,2\n1981,1,3\n"));
  EXPECT_REFUSED(DataError, "order of the months", read_table("Water Year,Jan,Feb,Dec\n1981,1,2,3\n"));
  EXPECT_REFUSED(DataError, "nothing says from which month", read_table("season,rain\n2000-01,1\n2001-02,2\n"));
}

TEST_F(SplitYears, AreNotSeenInMonthsOfAnotherOrder) {
  EXPECT_EQ(shown(read_table("Year,Apr,Feb,Jan,Mar\n1981,4,2,1,3\n")), "1 | 2 | 3 | 4");
  EXPECT_EQ(shown(read_table("Year,Month,v\n1981,3,3\n1981,2,2\n1981,1,1\n")), "1 | 2 | 3");
  EXPECT_EQ(stamps(read_table("month,v\n2001-02,1\n2001-03,2\n")), "2001-02-01 2001-03-01");
}

TEST_F(SplitYears, ARangeOfMonthsIsASeason) {
  EXPECT_EQ(period(read_table("time,v\n1980-06/09,1\n1981-06/09,2\n"), 1), "1981-06-01 to 1981-10-01");
  EXPECT_EQ(period(read_table("time,v\n1979-12/1980-02,1\n1980-12/02,2\n"), 1), "1980-12-01 to 1981-03-01");
}

}  // namespace
}  // namespace eofcast::testing
