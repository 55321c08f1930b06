#include <cmath>

#include "core/random.hpp"
#include "study/runs.hpp"
#include "support/expect.hpp"

namespace eofcast::testing {
namespace {

/// Worked out here, and not by the scorer: area-weighted, against the raw record.
double rmse_of(const Series& series, size_t first_row, const std::vector<Matrix<float>>& forecasts) {
  double squares = 0, area = 0;
  for (size_t issue = 0; issue < forecasts.size(); ++issue) {
    for (size_t lead = 0; lead < forecasts[issue].rows(); ++lead) {
      for (size_t i = 0; i < series.space.size(); ++i) {
        squares += series.space.weight[i] *
                   std::pow(forecasts[issue](lead, i) - series.values(first_row + issue + lead + 1, i), 2);
        area += series.space.weight[i];
      }
    }
  }
  return std::sqrt(squares / area);
}

class KnownOcean : public ::testing::TestWithParam<const char*> {};

TEST_P(KnownOcean, SkillComesNearTheBestPossibleAndDoesNotPassIt) {
  const SimulatedOcean ocean = SimulatedOcean::simulate({.rows = 7, .columns = 13, .steps = 1080});
  const Finished outcome = run(task_of(ocean.series), settings_for(GetParam(), 6));
  const size_t first_row = training_rows(ocean.series.time, outcome.settings.hindcast) - 1;
  std::vector<Matrix<float>> ours, ideal;
  for (const Forecast& hindcast : outcome.hindcasts) {
    ideal.push_back(ocean.ideal_forecast(first_row + ours.size(), 6));
    ours.push_back(hindcast.field.mean);
  }
  const double rmse = rmse_of(ocean.series, first_row, ours), best = rmse_of(ocean.series, first_row, ideal);
  EXPECT_NEAR(outcome.score("rmse"), rmse, 1e-4 * rmse);
  EXPECT_GT(rmse, best);
  EXPECT_LT(rmse, 1.08 * best);
  EXPECT_LT(rmse, 0.9 * outcome.score("rmse", "persistence"));
  EXPECT_LT(rmse, 0.9 * outcome.score("rmse", "climatology"));
  EXPECT_NEAR(outcome.score("coverage_80"), 0.8, 0.04);
}

INSTANTIATE_TEST_SUITE_P(Steps, KnownOcean, ::testing::Values("lim", "lstm", "auto"));

TEST(Auto, FindsNoSkillInNoiseOrInARandomWalk) {
  for (const size_t count : {1, 6}) {
    for (const std::uint64_t seed : {1, 2, 3}) {
      Random random(seed);
      std::vector<float> walk(count);
      const auto noise = [&](size_t, size_t) { return static_cast<float>(random.normal()); };
      const auto step = [&](size_t row, size_t i) { return walk[i] += noise(row, i); };
      const Finished white = run(task_of(stations(600, count, {.months = 1}, noise)), settings_for("auto", 3));
      EXPECT_NEAR(white.score("rmse") / white.score("rmse", "climatology"), 1, 0.02)
          << count << " stations, seed " << seed;
      const Finished red = run(task_of(stations(600, count, {.months = 1}, step)), settings_for("auto", 3));
      EXPECT_NEAR(red.score("rmse") / red.score("rmse", "persistence"), 1, 0.02) << count << " stations, seed " << seed;
    }
  }
}

TEST(Predictors, APlantedLeadIsFoundInBothSpaces) {
  Random random(5);
  const Series cause =
      stations(500, 1, {.months = 1}, [&](size_t, size_t) { return static_cast<float>(random.normal()); });
  Task task = task_of(stations(500, 3, {.months = 1}, [&](size_t row, size_t) {
    return (row > 0 ? cause.values(row - 1, 0) : 0) + 0.3F * static_cast<float>(random.normal());
  }));
  task.predictors.push_back({"cause", cause});
  for (const char* kind : {"lim", "ridge", "ridge cells", "lstm", "mlp cells"}) {
    const Finished outcome = run(task, settings_for(kind, 1));
    EXPECT_LT(outcome.score("rmse"), 0.6 * outcome.score("rmse", "climatology")) << kind;
  }
}

TEST(Neighbours, CarryAWaveAcrossTheDateLine) {
  constexpr size_t columns = 24, rows = 200;
  std::vector<double> longitudes(columns);
  std::vector<size_t> cells(columns);
  for (size_t i = 0; i < columns; ++i)
    std::tie(longitudes[i], cells[i]) = std::pair(-180.0 + 15.0 * static_cast<double>(i), i);
  Series series{{"height"},
                TimeAxis::regular({}, {.seconds = seconds_per_day}, rows),
                Space::of_grid({0}, longitudes, cells),
                {rows, columns}};
  Random random(2);
  for (size_t row = 1; row < rows; ++row)
    for (size_t i = 0; i < columns; ++i)
      series.values(row, i) =
          0.9F * series.values(row - 1, (i + columns - 1) % columns) + 0.4F * static_cast<float>(random.normal());
  const Finished outcome = run(task_of(series), settings_for("ridge cells", 1));
  double squares = 0;
  for (const Forecast& hindcast : outcome.hindcasts)
    squares += std::pow(hindcast.field.mean(0, 0) - series.values(series.time.rows_before(hindcast.init) + 1, 0), 2);
  EXPECT_LT(std::sqrt(squares / static_cast<double>(outcome.hindcasts.size())), 0.55);
}

TEST(Baseline, FollowsWarming) {
  Random random(4);
  const Task task = task_of(stations(600, 4, {.months = 1}, [&](size_t row, size_t) {
    return static_cast<float>(random.normal()) + static_cast<float>(row) / 300;
  }));
  Settings settings = settings_for("lim", 12);
  const double following = run(task, settings).score("bias");
  settings.transform.baseline_years = 0;
  EXPECT_LT(std::abs(following), 0.4 * std::abs(run(task, settings).score("bias")));
}

TEST(InverseModel, StaysStableOnGrowingData) {
  const Task task = task_of(
      stations(400, 1, {.months = 1}, [](size_t row, size_t) { return std::pow(1.02F, static_cast<float>(row)); }));
  Settings settings = settings_for("lim", 40);
  settings.transform.seasonal_cycle = false;
  EXPECT_LE(run(task, settings).study.forecast.value().field.mean(39, 0), task.target.series.values(399, 0));
}

}  // namespace
}  // namespace eofcast::testing
