#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "study/runs.hpp"
#include "study/weights.hpp"
#include "support/expect.hpp"

namespace eofcast::testing {
namespace {

float summer(size_t month) { return static_cast<float>(std::cos(std::numbers::pi * static_cast<double>(month) / 6)); }

TEST(Drift, ACorrectionGetsItsRegressionWeightUnlessHeldBack) {
  // The first forecast's error is noise less half the correction, and the second's is other noise.
  const ErrorProducts products(3, 3, {2, 0, -2, 0, 3, 0, -2, 0, 4});
  const std::vector<double> weights = best_weights(products, {.forecasts = 2});
  EXPECT_NEAR(weights[0], 0.75, 1e-5);
  EXPECT_NEAR(weights[2], 0.375, 1e-5);
  EXPECT_NEAR(best_weights(products, {.forecasts = 2, .penalty = {0, 0, 1e6}, .expected = {0, 0, -1}})[2], -1, 1e-4);
  const std::vector<double> plain = best_weights(products, {.forecasts = 2, .allowed = {true, true, false}});
  EXPECT_NEAR(plain[0], 0.6, 1e-5);
  EXPECT_EQ(plain[2], 0);
}

TEST(Drift, TheHistoryHoldsTheChangeInTheCycleAndNotThatInTheLevel) {
  const Task task = task_of(stations(
      480, 1, {.months = 1}, [](size_t row, size_t) { return row < 300 ? 3 * summer(row) : 7 + 5 * summer(row); }));
  const Frame frame = Frame::fit(task, {300}, {});
  HistoryStream stream(frame, task, 1, true);
  for (const size_t row : {430, 431, 479}) {
    const History& history = stream.at(row, 4);
    for (size_t lead = 0; lead <= 4; ++lead) EXPECT_NEAR(history.cycle_drift(lead, 0), 2 * summer(row + lead), 1e-3);
  }
}

TEST(Drift, AutoFollowsACycleThatGrows) {
  Random random(3);
  const Task task = task_of(stations(720, 8, {.months = 1}, [&](size_t row, size_t) {
    return static_cast<float>(random.normal()) + static_cast<float>(row) / 300 * summer(row);
  }));
  // The noise alone has an RMSE of 1, and the missed growth brings climatology to 1.3.
  const Finished outcome = run(task, hasty_settings_for("auto", 6));
  EXPECT_GT(outcome.score("rmse", "climatology"), 1.25);
  EXPECT_LT(outcome.score("rmse"), 1.06);
}

TEST(Spread, IntervalsHoldInStormyAndInCalmSeasons) {
  Random random(6);
  std::vector<float> state(12);
  const Task task = task_of(stations(720, state.size(), {.months = 1}, [&](size_t row, size_t i) {
    return state[i] = 0.4F * state[i] + std::sqrt(1 + 0.8F * summer(row)) * static_cast<float>(random.normal());
  }));
  const Series& series = task.target.series;
  std::array<double, 2> inside{}, count{};
  for (const Forecast& hindcast : run(task, settings_for("lim", 1)).hindcasts) {
    const size_t row = series.time.rows_before(hindcast.init) + 1, stormy = summer(row) > 0 ? 1 : 0;
    for (size_t i = 0; std::abs(summer(row)) > 0.7 && i < state.size(); ++i) {
      const float observed = series.values(row, i);
      inside[stormy] += hindcast.field.lower(0, i) <= observed && observed <= hindcast.field.upper(0, i) ? 1 : 0;
      count[stormy] += 1;
    }
  }
  // One size for the whole year would hold 99% and 67%.
  EXPECT_NEAR(inside[0] / count[0], 0.8, 0.06);
  EXPECT_NEAR(inside[1] / count[1], 0.8, 0.06);
}

}  // namespace
}  // namespace eofcast::testing
