#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

using Times = Reading;

File with_bounds(File file, const Numbers& bounds) {
  file["time"].texts["bounds"] = "edges";
  file.dimensions["nv"] = 2;
  file.fields.push_back({"edges", {"time", "nv"}, bounds});
  return file;
}

TEST_F(Times, DecodesUnitsAndCalendars) {
  const auto first = [&](double number, const std::string& units, const std::string& calendar = "standard") {
    return stamps(read_file(time_only({number}, units, calendar)));
  };
  EXPECT_EQ(first(17067072, "hours since 1-1-1 00:00:0.0"), "1948-01-01");
  EXPECT_EQ(first(17067072, "hours since 1-1-1", "proleptic_gregorian"), "1948-01-03");
  EXPECT_EQ(first(59, "days since 2000-1-1", "gregorian"), "2000-02-29");
  EXPECT_EQ(first(59, "days since 2000-1-1", "365_day"), "2000-03-01");
  EXPECT_EQ(first(59, "days since 2001-1-1", "366_day"), "2001-02-29");
  EXPECT_EQ(first(59, "Days since 2001-01-01T00:00:00Z", "360"), "2001-02-30");
  EXPECT_EQ(first(59, "days since 1900-1-1", "Julian"), "1900-02-29");
  EXPECT_EQ(first(13.5, "months since 1960-01-01", "360_day"), "1961-02-16");
  EXPECT_EQ(first(601, "months since 1950-01"), "2000-02-01");
  EXPECT_EQ(first(50.25, "years since 1950-01-01"), "2000-04-01");
  EXPECT_EQ(first(0, "seconds since 1992-10-8 15:15:42.5 -6:00"), "1992-10-08T21:15:42");
  EXPECT_EQ(first(19500131.5, "day as %Y%m%d.%f"), "1950-01-31T12:00:00");
  EXPECT_EQ(first(1, "days since 01-JAN-1990 00:00:00"), "1990-01-02");
  EXPECT_REFUSED(DataError, "'fortnights since 2000-1-1'", first(1, "fortnights since 2000-1-1"));
  EXPECT_REFUSED(DataError, "not a CF calendar", first(1, "days since 2000-1-1", "lunar"));
  EXPECT_EQ(stamps(read_file(time_only({59}, "days since 2000-1-1", "lunar"), {.calendar = "noleap"})), "2000-03-01");
}

TEST_F(Times, ABareYearCoversTheWholeYear) {
  const Series series = read_file(time_only({1990, 1991, 1993}, ""));
  EXPECT_EQ(series.time.step, Step{.months = 12});
  EXPECT_EQ(shown(series), "1 | 2 | - | 3");
  EXPECT_EQ(period(series, 2), "1992-01-01 to 1993-01-01");
}

TEST_F(Times, AMonthIsKnownAtItsEndWhateverItsStamp) {
  for (const Numbers& days : {Numbers{0, 31, 60, 91},
                              {15.5, 45.5, 75.5, 106},
                              {30, 59, 90, 120},
                              {0, 31, 74, 105},
                              counting(4, 0, 30.4375)}) {
    const Series series = read_file(time_only(days, "days since 2000-01-01"));
    EXPECT_EQ(series.time.step, Step{.months = 1});
    EXPECT_EQ(period(series, 1), "2000-02-01 to 2000-03-01");
    EXPECT_EQ(series.time.stamps[1] - series.time.stamps[0], std::llround((days[1] - days[0]) * 86400));
  }
  const Series decimal = read_file(time_only({1950.042, 1950.125, 1950.208}, "year A.D."));
  EXPECT_EQ(period(decimal, 2), "1950-03-01 to 1950-04-01");
  EXPECT_EQ(read_file(time_only(counting(5, 10, 28), "days since 2000-01-01")).time.step,
            Step{.seconds = 28 * seconds_per_day});
}

TEST_F(Times, TrustsSaneBoundsOnly) {
  const auto second = [&](const Numbers& days, const Numbers& bounds) {
    return period(read_file(with_bounds(time_only(days, "days since 2000-01-01"), bounds)), 1);
  };
  EXPECT_EQ(second({31, 60, 91}, {0, 31, 31, 60, 60, 91}), "2000-02-01 to 2000-03-01");  // stamped at the end
  EXPECT_EQ(second({15, 45, 75}, {0, 30, 31, 59, 60, 90}), "2000-02-01 to 2000-03-01");  // to the last day
  EXPECT_EQ(second({0, 31, 60}, {0, 0, 0, 0, 0, 0}), "2000-02-01 to 2000-03-01");
  EXPECT_EQ(second({0, 31, 60}, {9e3, 9031, 9031, 9060, 9060, 9091}), "2000-02-01 to 2000-03-01");
  EXPECT_EQ(second({15, 45, 75}, {-31, 60, 0, 91, 31, 121}), "2000-01-01 to 2000-04-01");  // running seasons
  EXPECT_EQ(second({3, 10, 17}, {0, 7, 7, 14, 14, 21}), "2000-01-08 to 2000-01-15");
  EXPECT_EQ(second({0, 91, 182}, {-31, 31, 60, 121, 152, 213}), "2000-03-01 to 2000-06-01");  // CDO's seasons
}

TEST_F(Times, AWinterIsNotKnownUntilMarch) {
  const Numbers winters = {14, 380, 745};
  const std::string units = "days since 2000-01-01", expected = "2000-12-01 to 2001-03-01";
  EXPECT_EQ(period(read_file(with_bounds(time_only(winters, units), {-31, 60, 335, 425, 700, 790})), 1), expected);
  const Series guessed = read_file(time_only(winters, units));
  EXPECT_EQ(period(guessed, 1), expected);
  EXPECT_TRUE(noted(guessed.notes, "no bounds"));
  File named = time_only({0, 366, 731}, units);
  EXPECT_EQ(period(read_file(named), 1), "2001-01-01 to 2002-01-01");
  named["v"].texts["long_name"] = "DJF mean height";
  EXPECT_EQ(period(read_file(named), 1), expected);
  EXPECT_EQ(period(read_file(time_only({14, 105, 196, 288}, units)), 0), "1999-12-01 to 2000-03-01");
  EXPECT_EQ(period(read_file(time_only({-31, 60, 152, 244}, units)), 0), "1999-12-01 to 2000-03-01");
}

TEST_F(Times, WeeklyOisstChangesItsWeekday) {
  const Series series = read_file(time_only({0, 7, 14, 17, 24, 38}, "days since 1989-12-14"));
  EXPECT_EQ(series.time.step, Step{.seconds = 7 * seconds_per_day});
  EXPECT_EQ(stamps(series), "1989-12-14 1989-12-21 1989-12-28 1989-12-31 1990-01-07 1990-01-14 1990-01-21");
  EXPECT_EQ(shown(series), "1 | 2 | 3 | 4 | 5 | - | 6");
  EXPECT_EQ(period(series, 2), "1989-12-28 to 1990-01-04");
}

TEST_F(Times, AGapShiftsNothing) {
  const Series series = read_file(time_only({3.5, 0, 1, 4.5, gap}, "days since 2000-02-27"));
  EXPECT_EQ(shown(series), "2 | 3 | - | 1 | 4");
  EXPECT_EQ(period(series, 2), "2000-02-29 to 2000-03-01");
  EXPECT_EQ(series.time.label(3), "2000-03-01T12:00:00");
  EXPECT_TRUE(noted(series.notes, "Gaps in time leave out 1 step (2000-02-29)"));
  EXPECT_TRUE(noted(series.notes, "1 step of"));
}

TEST_F(Times, RefusesUnevenTimes) {
  const File file = time_only({0, 31, 60, 91, 121, 122, 123}, "days since 2000-01-01");
  EXPECT_REFUSED(DataError, "uneven",
                 read_file(time_only({0, 1, 2, 2.4, 3, 4, 5, 6, 7, 8, 9, 10}, "days since 2000-01-01")));
  EXPECT_REFUSED(DataError, "uneven", read_file(time_only({0, 10, 20, 21.5, 37, 47}, "days since 2000-01-01")));
  EXPECT_REFUSED(DataError, "disagree with their dates",
                 read_file(with_bounds(time_only({14, 384}, "days since 1989-12-14"), {-31, 60, 0, 0})));
  EXPECT_EQ(read_file(file, {.until = "2000-04"}).time.step, Step{.months = 1});
}

TEST_F(Times, AveragesWholePeriodsOnly) {
  File file = time_only(counting(100, 20), "days since 2000-01-01");  // 21 January to 29 April
  const Series months = read_file(file, {.average = "month"});
  EXPECT_EQ(shown(months), "26 | 56");
  EXPECT_EQ(period(months, 0), "2000-02-01 to 2000-03-01");
  const Series weeks = read_file(file, {.until = "2000-02-12", .average = "week"});
  EXPECT_EQ(stamps(weeks), "2000-01-24 2000-01-31");
  EXPECT_EQ(shown(weeks), "7 | 14");

  EXPECT_EQ(shown(read_file(time_only(counting(11, 12, 6), "hours since 2000-01-01"), {.average = "day"})),
            "4.5 | 8.5");

  Numbers& values = file["v"].values;
  values[3] = values[10] = values[11] = values[12] = gap;
  EXPECT_EQ(shown(read_file(file, {.until = "2000-02-13", .average = "week"})), "7.5 | - | 21");
  std::fill(values.begin() + 69, values.end(), gap);  // padded from 30 March
  EXPECT_EQ(stamps(read_file(file, {.average = "month"})), "2000-02-01");
  EXPECT_REFUSED(UsageError, "shorter than",
                 read_file(time_only({0, 31, 60}, "days since 2000-01-01"), {.average = "week"}));
}

TEST_F(Times, AWeekCountsTowardTheMonthInWhichItEnds) {
  const Series series = read_file(time_only(counting(10, 0, 7), "days since 1999-12-27"), {.average = "month"});
  EXPECT_EQ(shown(series), "3 | 7.5");
}

}  // namespace
}  // namespace eofcast::testing
