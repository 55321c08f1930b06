#include <gtest/gtest.h>

#include "data/task.hpp"

namespace eofcast {
namespace {

TEST(Calendar, EveryDayComesBackFromItsInstant) {
  for (const Calendar calendar : {Calendar::standard, Calendar::proleptic_gregorian, Calendar::julian, Calendar::noleap,
                                  Calendar::all_leap, Calendar::day360}) {
    for (Instant day = -750'000; day < 60'000; day += 37) {
      const Date date = to_date(day * seconds_per_day + 60, calendar);
      ASSERT_TRUE(is_valid(date, calendar));
      ASSERT_EQ(to_instant(date, calendar), day * seconds_per_day + 60);
    }
  }
}

TEST(Calendar, TheStandardOneIsJulianBeforeTheReform) {
  const auto day = [](Date date) { return to_instant(date, Calendar::standard) / seconds_per_day; };
  EXPECT_EQ(day({1582, 10, 15}) - day({1582, 10, 4}), 1);
  // NCEP's reanalysis starts at 17,067,072 "hours since 1-1-1".
  EXPECT_EQ((day({1948, 1, 1}) - day({1, 1, 1})) * 24, 17'067'072);
}

TEST(Calendar, APartialDateCoversItsWholePeriod) {
  const auto end = [](const char* text) {
    return format_instant(parse_period(text, Calendar::standard)->end, Calendar::standard);
  };
  EXPECT_EQ(end("1990"), "1991-01-01");
  EXPECT_EQ(end("1999-12"), "2000-01-01");
  EXPECT_EQ(end("2004-02-28"), "2004-02-29");
  EXPECT_EQ(end("2004-02-28T06:30"), "2004-02-28T06:31:00");
  for (const char* bad : {"", "1999-13", "2001-02-29", "19991", "1999-12-"})
    EXPECT_FALSE(parse_period(bad, Calendar::standard)) << bad;
}

TEST(TimeAxis, ContinuesStampsInTheirOwnStyle) {
  TimeAxis time = TimeAxis::regular({2001, 2, 1}, {.months = 1}, 1);
  const auto next = [&] { return format_instant(time.stamp_after(0, 1), time.calendar); };
  EXPECT_EQ(next(), "2001-03-01");
  time.stamps[0] = time.periods[0].middle();
  EXPECT_EQ(next(), "2001-03-16T12:00:00");
  time.stamps[0] = to_instant({2001, 2, 28}, time.calendar);
  EXPECT_EQ(next(), "2001-03-31");
  EXPECT_NEAR(time.phase(0, 11), 0.5 / 12, 1e-12);
}

TEST(Space, BoxesAndNeighboursCrossTheSeam) {
  EXPECT_TRUE((Box{-5, 5, 170, -170}.contains(0, 185)));
  EXPECT_TRUE((Box{-5, 5, -10, 10}.contains(5, 350)));
  EXPECT_FALSE((Box{-5, 5, 170, -170}.contains(0, 0)));
  const Space space = Space::of_grid({0, 10}, {0, 90, 180, 270}, {0, 1, 3, 4});
  const Neighbours neighbours(space);
  EXPECT_EQ(neighbours.at(0, 0, -1), 2);
  EXPECT_EQ(neighbours.at(1, 0, 1), Neighbours::none);
  EXPECT_EQ(neighbours.at(0, -1, 0), Neighbours::none);
}

TEST(Season, IsReadInItsUsualSpellings) {
  for (const char* winter : {"Dec-Feb", "DJF", "december - february"})
    EXPECT_EQ(describe(*parse_season(winter)), "Dec-Feb");
  EXPECT_EQ(describe(*parse_season("April")), "Apr");
  EXPECT_EQ(describe(*parse_season("MAM")), "Mar-May");
  EXPECT_FALSE(parse_season("Winter"));
}

}  // namespace
}  // namespace eofcast
