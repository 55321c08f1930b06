// What every kind of model must do, in either space.

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "steps/runs.hpp"
#include "support/expect.hpp"

namespace eofcast::testing {
namespace {

constexpr size_t contract_rows = 300, contract_training_rows = 264;

/// A grid with gaps, a cell that first appears in the test period, an index box, and two predictors.
Task awkward_task() {
  Task task = task_of(SimulatedOcean::simulate({.rows = 10, .columns = 14, .steps = contract_rows}).series);
  Series& series = task.target.series;
  Random random(3);
  for (float& value : series.values.flat()) value = random.chance(0.01) ? missing_value : value;
  for (size_t row = 0; row < contract_training_rows + 8; ++row) series.values(row, 5) = missing_value;
  task.indices.push_back({"box", series.space.locations_in({-5, 5, 190, 240})});
  task.predictors.push_back(
      {"field", SimulatedOcean::simulate({.rows = 4, .columns = 6, .steps = contract_rows, .seed = 2}).series});
  const auto draw = [&](size_t, size_t) { return static_cast<float>(random.normal()); };
  task.predictors.push_back({"weekly index", stations(1310, 1, {.seconds = 7 * seconds_per_day}, draw)});
  return task;
}

class EveryKind : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    settings.hindcast.train_until = "1971";
    settings.forecast.members = 3;
    settings.forecast.quantiles = {0.05};
  }

  Task task = awkward_task();
  Settings settings = hasty_settings_for(GetParam(), 3);
};

TEST_P(EveryKind, LaterDataChangeNoBitOfAnEarlierForecast) {
  settings.hindcast.refit_every = 17;
  const Outcome before = run(task, settings);
  for (const size_t kept_issues : {1, 18}) {
    Task changed = task;
    const Instant known = task.target.series.time.periods[contract_training_rows + kept_issues - 2].end;
    Random random(kept_issues);
    for (Input* input : {&changed.target, &changed.predictors[0], &changed.predictors[1]}) {
      Series& series = input->series;
      for (size_t row = series.time.rows_known_at(known); row < series.time.size(); ++row)
        for (float& value : series.values.row(row))
          value = random.chance(0.2) ? missing_value : static_cast<float>(50 * random.normal());
    }
    const Outcome after = run(changed, settings);
    for (size_t issue = 0; issue < kept_issues; ++issue)
      EXPECT_TRUE(same_bits(before.hindcasts[issue], after.hindcasts[issue])) << issue;
    if (settings.model.kind != "climatology") {
      EXPECT_FALSE(same_bits(before.hindcasts[kept_issues], after.hindcasts[kept_issues]));
    }
  }
}

TEST_P(EveryKind, GivesTheSameBitsOnAnyThreadsAndFromTheStoredModel) {
  const Outcome one = run(task, settings, 1), two = run(task, settings, 2);
  EXPECT_TRUE(std::ranges::equal(one.hindcasts, two.hindcasts, same_bits));
  const Forecast& forecast = one.study.forecast.value();
  EXPECT_TRUE(same_bits(forecast, two.study.forecast.value()));
  for (size_t i = 0; i < forecast.field.mean.flat().size(); ++i) {
    ASSERT_LT(forecast.field.lower.flat()[i], forecast.field.mean.flat()[i]);
    ASSERT_GT(forecast.field.upper.flat()[i], forecast.field.mean.flat()[i]);
  }

  Monitor monitor;
  const auto forecast_from = [&](const Archive& model, const Task& data) {
    Forecast result;
    load_forecaster(model, one.settings)
        ->forecast(
            data, {}, [&](const Forecast& issued) { result = issued; }, monitor);
    return result;
  };
  const auto stored = load_forecaster(one.study.model, one.settings);
  Task recent = task;
  if (const size_t rows = stored->rows_needed(); rows > 0) {
    Series& series = recent.target.series;
    series.values = Matrix<float>::copy_of(series.values.view().row_range(contract_rows - rows, rows));
    series.time = series.time.slice(contract_rows - rows, rows);
  }
  EXPECT_TRUE(same_bits(forecast, forecast_from(one.study.model, recent)));

  const Forecast updated = forecast_from(stored->updated(task, monitor), task);
  for (size_t i = 0; i < forecast.field.mean.flat().size(); ++i)
    ASSERT_NEAR(updated.field.mean.flat()[i], forecast.field.mean.flat()[i], 0.3);
}

TEST_P(EveryKind, ForecastsAConstantAsItself) {
  const Task constant =
      task_of(stations(200, 2, {.months = 1}, [](size_t, size_t i) { return i == 0 ? 0.0F : -1.8F; }));
  settings.hindcast.train_until = "";
  const Estimate field = run(constant, settings).study.forecast.value().field;
  for (const Matrix<float>* part : {&field.mean, &field.lower, &field.upper}) {
    EXPECT_NEAR((*part)(2, 0), 0, 1e-4);
    EXPECT_NEAR((*part)(2, 1), -1.8, 1e-4);
  }
}

TEST_P(EveryKind, ForecastsAfterYearsWithoutData) {
  Random random(6);
  const Task gappy = task_of(stations(contract_rows, 3, {.months = 1}, [&](size_t row, size_t station) {
    const bool silent = (row > 90 && row < 250) || (station == 1 && row < 255) || (station == 2 && row > 60);
    return silent ? missing_value : 10 + static_cast<float>(random.normal());
  }));
  const Outcome outcome = run(gappy, settings);
  for (const Forecast* forecast : {&outcome.hindcasts.front(), &outcome.study.forecast.value()}) {
    for (size_t station = 0; station < 3; ++station) {
      EXPECT_NEAR(forecast->field.mean(2, station), 10, 4);
      EXPECT_GT(forecast->field.upper(2, station) - forecast->field.lower(2, station), 1);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Steps, EveryKind,
                         ::testing::Values("climatology", "persistence", "damped-persistence", "lim", "ridge",
                                           "ridge cells", "lstm", "lstm recursive", "lstm cells", "rnn", "rnn cells",
                                           "tcn", "tcn cells", "mlp", "mlp cells", "auto"));

}  // namespace
}  // namespace eofcast::testing
