#include <gtest/gtest.h>

#include "core/error.hpp"
#include "data/case.hpp"
#include "data/rate.hpp"
#include "study/planted.hpp"
#include "support/expect.hpp"
#include "transform/season.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast {
namespace {

using namespace testing;

constexpr Season winter{12, 3};

Instant day(int year, int month, int of_month = 1) { return to_instant({year, month, of_month}, Calendar::standard); }

/// Each value is the number of its row.
Series counting(Date first, Step step, size_t rows) {
  Series series{{"x"}, TimeAxis::regular(first, step, rows), Space::of_stations({"x"}), Matrix<float>(rows, 1)};
  std::iota(series.values.flat().begin(), series.values.flat().end(), 0);
  return series;
}

/// Rows of three months, each stamped in its middle month.
Series running_seasons(Step step, size_t rows) {
  Series series = counting({2000, 1}, step, rows);
  for (size_t row = 0; row < rows; ++row) {
    const Instant stamp = series.time.stamps[row];
    series.time.periods[row] = {add_months(stamp, -1, Calendar::standard), add_months(stamp, 2, Calendar::standard)};
  }
  return series;
}

TEST(Seasons, CrossTheNewYearAndAreMissingWhenIncomplete) {
  Series months = counting({2000, 1}, {.months = 1}, 49);
  months.values(24, 0) = missing_value;
  const Series means = seasons_of(months, winter, Statistic::mean, "x");
  ASSERT_EQ(means.time.size(), 3);
  EXPECT_EQ(means.time.periods[0], (Period{day(2000, 12), day(2001, 3)}));
  EXPECT_EQ(means.time.stamps[0], day(2001, 2));
  EXPECT_EQ(means.values(0, 0), 12);
  EXPECT_TRUE(std::isnan(means.values(1, 0)));
  EXPECT_EQ(seasons_of(months, winter, Statistic::sum, "x").values(2, 0), 35 + 36 + 37);
}

TEST(Seasons, SumDaysWithTheLeapDay) {
  const Series sums = seasons_of(counting({2000, 2}, {.seconds = seconds_per_day}, 393), {2, 1}, Statistic::sum, "x");
  ASSERT_EQ(sums.time.size(), 1);
  EXPECT_EQ(sums.values(0, 0), 28 * 29 / 2);
}

TEST(Seasons, SumARateOverTheirLength) {
  const auto total = [](Series series, const std::string& units) {
    series.variable = {"pr", units, "Rate of rain", "precipitation_flux"};
    const Series sums = seasons_of(series, winter, Statistic::sum, "x");
    EXPECT_EQ(sums.variable.units, "mm");
    EXPECT_EQ(sums.variable.standard_name, "");
    EXPECT_TRUE(mentions(sums.notes, "is a rate in " + units));
    EXPECT_EQ(seasons_of(series, winter, Statistic::mean, "x").variable.units, units);
    return sums.values(0, 0);
  };
  const Series months = counting({1999, 12}, {.months = 1}, 3);
  EXPECT_FLOAT_EQ(total(months, "mm/day"), 0 * 31 + 1 * 31 + 2 * 29);
  EXPECT_FLOAT_EQ(total(months, "mm s-1"), 89 * 86400);
  EXPECT_FLOAT_EQ(total(months, "mm/month"), 3);
  EXPECT_FLOAT_EQ(total(counting({1999, 12}, {.seconds = seconds_per_day}, 91), "mm/day"), 45 * 91);
  EXPECT_FLOAT_EQ(total(counting({1999, 12}, {.seconds = seconds_per_day / 2}, 182), "mm/hr"), 12 * 181 * 91);
  Series running = running_seasons({.months = 1}, 3);
  running.values(0, 0) = 2;
  EXPECT_FLOAT_EQ(total(running, "mm/day"), 2 * 91);
}

TEST(Seasons, KnowARateByItsUnits) {
  for (const auto& [units, amount] : {std::pair("kg m-2 s-1", "kg m-2"),
                                      {"kg/m^2/s", "kg/m^2"},
                                      {"mm d-1", "mm"},
                                      {"kg m**-2 s**-1", "kg m**-2"},
                                      {"mm per day", "mm"},
                                      {"MM/DAY", "MM"}})
    EXPECT_EQ(rate_of(units).value_or(Rate{}).amount, amount);
  for (const char* units : {"", "mm", "degC", "m s-2", "m/s2", "kg/ha", "days", "g/dm3"})
    EXPECT_FALSE(rate_of(units)) << units;
}

TEST(Seasons, BearAFewMissingDays) {
  Series days = counting({2000, 4}, {.seconds = seconds_per_day}, 365 + 30);
  std::ranges::fill(days.values.flat(), 2);
  for (const size_t row : {0, 7, 8, 365, 366, 370, 380}) days.values(row, 0) = missing_value;
  const Series sums = seasons_of(days, {4, 1}, Statistic::sum, "x");
  ASSERT_EQ(sums.time.size(), 1);
  EXPECT_EQ(sums.values(0, 0), 60);
  EXPECT_TRUE(mentions(sums.notes, "For 1 season of x"));
  EXPECT_EQ(seasons_of(days, {4, 1}, Statistic::mean, "x").values(0, 0), 2);
}

TEST(Seasons, NeverUseAWeekThatEndsAfterThem) {
  // April has 3 days of week 0, all of weeks 1 to 3, and 6 days of week 4, which runs into May.
  const Series weeks = counting({2001, 3, 28}, {.seconds = 7 * seconds_per_day}, 8);
  EXPECT_FLOAT_EQ(seasons_of(weeks, {4, 1}, Statistic::mean, "x").values(0, 0), 6 / (3 + 3.0F / 7));
}

TEST(Seasons, TakeRowsThatAreSeasonsAlready) {
  const Series running = running_seasons({.months = 1}, 30), yearly = running_seasons({.months = 12}, 3);
  EXPECT_EQ(seasons_of(running, winter, Statistic::sum, "x").values(1, 0), 12);
  EXPECT_EQ(seasons_of(yearly, winter, Statistic::sum, "x").values(2, 0), 2);
  EXPECT_TRUE(fails_with<DataError>("complete Jan season", [&] { seasons_of(running, {1, 1}, Statistic::mean, "x"); }));
  EXPECT_TRUE(fails_with<DataError>("complete Jun-Aug", [&] { seasons_of(yearly, {6, 3}, Statistic::mean, "x"); }));
  EXPECT_TRUE(fails_with<UsageError>("twice", [&] { seasons_of(running, {1, 6}, Statistic::sum, "x"); }));
}

TEST(Seasons, TakeARowDatedByItsYearAsThatYearsSeason) {
  const Series seasons = seasons_of(counting({2000}, {.months = 12}, 3), winter, Statistic::mean, "table");
  ASSERT_EQ(seasons.time.size(), 3);
  EXPECT_EQ(seasons.time.periods[1], (Period{day(2000, 12), day(2001, 3)}));
  EXPECT_EQ(seasons.values(1, 0), 1);
  EXPECT_TRUE(mentions(seasons.notes, "one row a year"));
}

/// The predictor's value for a target season of 2002.
float paired(Season target, const Series& predictor, std::optional<Season> season,
             const std::vector<int>& model_output = {}) {
  const Task seasons = task_of_seasons(
      {{"target", counting({2000}, {.months = 1}, 48), target}, {{"predictor", predictor, season}}}, model_output);
  const float value = seasons.predictors[0].series.values(2001 - year_of(seasons.target.series.time, 0), 0);
  return std::isnan(value) ? -1 : value;
}

TEST(TaskOfSeasons, PairsEachYearWithTheLatestSeasonThatEndsBeforeIt) {
  const Series months = counting({2000}, {.months = 1}, 48), running = running_seasons({.months = 1}, 48);
  EXPECT_EQ(paired({4, 1}, months, Season{3, 1}), 26);
  EXPECT_EQ(paired({4, 1}, months, Season{4, 1}), 15);
  EXPECT_EQ(paired(winter, months, Season{10, 1}), 21);
  EXPECT_EQ(paired({4, 1}, months, {}), 26);
  EXPECT_EQ(paired({4, 1}, counting({2002, 2}, {.seconds = seconds_per_day}, 90), {}), 28 + 15);
  EXPECT_EQ(paired({4, 1}, counting({2000}, {.months = 12}, 4), {}), 1);
  // DJF is stamped in January but includes February.
  EXPECT_EQ(paired({2, 1}, running, winter), 12);
  EXPECT_EQ(paired({2, 1}, running, {}), 23);
  EXPECT_EQ(paired({4, 1}, months, {}, {1}), 27);
}

TEST(TaskOfSeasons, NeverPairsAStaleSeason) {
  EXPECT_EQ(paired({4, 1}, counting({2000}, {.months = 1}, 25), winter), -1);
  EXPECT_EQ(paired({4, 1}, counting({2000}, {.months = 1}, 26), {}), -1);
}

TEST(TaskOfSeasons, SaysWhatItDropped) {
  Task task = planted_task({});
  task.target.series.values(12 * 5 + 3, 0) = missing_value;
  cut(task.predictors[0].series, 12 * 27);
  const Task seasons = task_of_seasons(task, {});
  EXPECT_EQ(complete_seasons(seasons).size(), 26);
  EXPECT_TRUE(mentions(seasons.target.series.notes, "1 year in which the target season is incomplete: 1906."));
  EXPECT_TRUE(mentions(seasons.target.series.notes, "3 years for lack of predictor 1 (sst): 1928-1930."));
  EXPECT_EQ((Case{&seasons, 9}.init()), day(1910, 1));
  EXPECT_EQ((Case{&seasons, 30}.valid_time(1)), day(1931, 4));
  EXPECT_EQ(list_years(seasons.target.series.time, {1, 2, 3, 7, 9, 10}), "1901-1903, 1907 and 1909-1910");
}

TEST(TaskOfSeasons, SaysWhyAYearlyTableComesAYearLate) {
  Task task = planted_task({});
  task.predictors = {{"table", counting({1900}, {.months = 12}, 31)}};
  EXPECT_TRUE(mentions(task_of_seasons(task, {}).target.series.notes, "set its season"));
}

TEST(TaskOfSeasons, TakesTheMeansOfFixedBoxes) {
  Task task = planted_task({});
  task.predictors[0].boxes = {{"pair", {0, 0, 1, 2}}};
  const Task seasons = task_of_seasons(task, {});
  const Matrix<float>& sst = task.predictors[0].series.values;
  EXPECT_FLOAT_EQ(seasons.predictors[0].series.values(0, 0), (sst(0, 1) + sst(0, 2)) / 2);
  task.predictors[0].boxes = {{"ashore", {50, 60, 1, 2}}};
  EXPECT_TRUE(fails_with<DataError>("\"ashore\"", [&] { return task_of_seasons(task, {}); }));
}

}  // namespace
}  // namespace eofcast
