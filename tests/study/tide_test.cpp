#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "study/planted.hpp"
#include "transform/climatology.hpp"
#include "transform/tide.hpp"

namespace eofcast::testing {
namespace {

constexpr Step hourly{.seconds = 3600};

/// A surge of size 10, under waves of the given periods in hours and of amplitude `size`.
Series gauge(size_t rows, const std::vector<double>& periods, double size, Step step = hourly) {
  Random random(2);
  double surge = 0;
  return stations(rows, 1, step, [&](size_t row, size_t) {
    surge = 0.95 * surge + 3.12 * random.normal();
    double level = 100 + surge;
    for (const double period : periods)
      level += size * std::cos(2 * std::numbers::pi * static_cast<double>(row) * static_cast<double>(step.seconds) /
                               3600 / period);
    return static_cast<float>(level);
  });
}

std::vector<std::string> names_of(const std::vector<size_t>& constituents) {
  std::vector<std::string> names;
  names.reserve(constituents.size());
  for (const size_t constituent : constituents) names.push_back(constituent_name(constituent));
  return names;
}

TEST(Tide, TheRecordsLengthAndStepChooseTheConstituents) {
  const auto has = [](size_t rows, Step step, const char* name) {
    return std::ranges::count(names_of(resolved_constituents(TimeAxis::regular({.year = 2000}, step, rows))), name) > 0;
  };
  // S2 parts from M2 in 14.8 days, N2 in 27.6, and K2 from S2 in 182.6.
  EXPECT_FALSE(has(14 * size_t{24}, hourly, "S2"));
  EXPECT_TRUE(has(15 * size_t{24}, hourly, "S2"));
  EXPECT_FALSE(has(27 * size_t{24}, hourly, "N2"));
  EXPECT_TRUE(has(28 * size_t{24}, hourly, "N2"));
  EXPECT_FALSE(has(182 * size_t{24}, hourly, "K2"));
  EXPECT_TRUE(has(183 * size_t{24}, hourly, "K2"));
  EXPECT_FALSE(has(4000, {.seconds = 21'600}, "S2"));
  EXPECT_FALSE(has(4000, {.seconds = seconds_per_day}, "M2"));
}

TEST(Tide, IsFoundThroughGapsAndBecomesTheClimatology) {
  Series level = gauge(4000, {12.4206012, 25.8193417}, 50);
  for (size_t row = 0; row < level.time.size(); ++row)
    if (row % 500 < 120) level.values(row, 0) = missing_value;
  const Finished outcome = run(task_of(level), settings_for("ridge cells", 6));
  // Only the surge is left to the tide table, and six hours of its noise to the forecast.
  EXPECT_NEAR(outcome.score("rmse", "climatology"), 10, 2.5);
  EXPECT_LT(outcome.score("rmse"), 6);
  const Forecast& hindcast = outcome.hindcasts.front();
  ASSERT_FALSE(hindcast.tide.empty());
  EXPECT_FLOAT_EQ(hindcast.tide(3, 0), hindcast.reference.climatology(3, 0));
}

TEST(Tide, IsNotFoundInNoiseOrInTheDailyCycle) {
  for (const std::vector<double>& periods : {std::vector<double>{}, {24, 12}}) {
    const Finished outcome = run(task_of(gauge(4000, periods, 50)), settings_for("ridge cells", 6));
    EXPECT_TRUE(outcome.hindcasts.front().tide.empty());
    EXPECT_LT(outcome.score("rmse"), 6);
  }
}

}  // namespace
}  // namespace eofcast::testing
