#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/error.hpp"
#include "core/random.hpp"
#include "learn/regression.hpp"
#include "study/runs.hpp"
#include "study/weights.hpp"
#include "support/expect.hpp"

namespace eofcast::testing {
namespace {

float summer(size_t month) {
  return static_cast<float>(std::cos(2 * std::numbers::pi * static_cast<double>(month) / 12));
}

Task small_ocean() { return task_of(SimulatedOcean::simulate({.rows = 6, .columns = 10, .steps = 480}).series); }

TEST(Climatology, FitsACycleThroughGapsButNotToAShortRecord) {
  const Series series = stations(120, 2, {.months = 1}, [](size_t row, size_t i) {
    return i == 1 && row % 7 == 0 ? missing_value : 10 + 3 * summer(row);
  });
  const Matrix<float> normal = Climatology::fit(Past(series), true).ahead(series.time, 119, 7);
  EXPECT_NEAR(normal(0, 0), 13, 1e-4);
  EXPECT_NEAR(normal(6, 1), 7, 0.02);
  EXPECT_FALSE(Climatology::fit(Past(series, 23), true).has_seasons());
  EXPECT_TRUE(Climatology::fit(Past(series, 24), true).has_seasons());
}

TEST(Anomalies, AStationsGapIsFilledFromARelative) {
  Random random(1);
  float tide = 0;
  const Series series = stations(400, 2, {.months = 1}, [&](size_t row, size_t i) {
    if (i == 0) return tide = static_cast<float>(random.normal());
    return row == 390 ? missing_value : 2 * tide;
  });
  const Climate climate = Climate::fit(Past(series), false);
  const std::vector<float> filled = Anomalies(Past(series), climate).row(390);
  EXPECT_NEAR(filled[1], 2 * filled[0], 0.1 * std::abs(filled[0]) + 0.02);
}

TEST(Input, ASeasonalMeanIsNotKnownUntilItEnds) {
  TimeAxis winters = TimeAxis::regular({2000, 1, 15}, {.months = 12}, 3);
  for (int year = 0; year < 3; ++year)
    winters.periods[year] = {to_instant({1999 + year, 12}, winters.calendar),
                             to_instant({2000 + year, 3}, winters.calendar)};
  const Input input{.series = {.time = winters}};
  const auto known_in = [&](int month) {
    const Instant end = to_instant({2001, month}, Calendar::day360);
    return input.known_about({end - seconds_per_day, end}, end, Calendar::day360).end;
  };
  EXPECT_EQ(known_in(2), 1);
  EXPECT_EQ(known_in(3), 2);
}

TEST(Regression, ItsVectorPredictionMatchesAPlainOne) {
  Random random(1);
  for (size_t size = 0; size < 26; ++size) {
    Weights weights(6, size + 1);
    std::vector<float> input(size), outputs(6, 1);
    for (const std::span<float> values : {weights.flat(), std::span(input)})
      for (float& value : values) value = static_cast<float>(random.normal());
    add_prediction(weights, input, -1, outputs);
    for (size_t i = 0; i < 6; ++i)
      EXPECT_NEAR(outputs[i],
                  1 - std::inner_product(input.begin(), input.end(), &weights(i, 0), double{weights(i, size)}), 1e-5);
  }
}

TEST(Blend, WeighsIndependentErrorsByTheirPrecision) {
  const std::vector<double> weights = best_weights({3, 3, {1, 0, 2, 0, 3, 0, 2, 0, 9}}, {.forecasts = 3});
  EXPECT_NEAR(weights[0], 0.75, 1e-6);
  EXPECT_NEAR(weights[1], 0.25, 1e-6);
  EXPECT_EQ(weights[2], 0);
}

TEST(Distribution, ItsProductsAgreeWithEachOtherAndWithWhatHappens) {
  const Task task = small_ocean();
  const Series& series = task.target.series;
  Settings settings = settings_for("lim", 2);
  settings.forecast = {.leads = 2, .quantiles = {0.1, 0.95}, .thresholds = {27}, .percentiles = {90}, .members = 40};
  const Finished outcome = run(task, settings);
  double count = 0, under_quantile = 0, over_threshold = 0, promised = 0;
  for (const Forecast& hindcast : outcome.hindcasts) {
    for (size_t i = 0; i < series.space.size(); ++i) {
      const float observed = series.values(series.time.rows_before(hindcast.init) + 2, i);
      count += 1;
      under_quantile += observed < hindcast.quantiles[1](1, i) ? 1 : 0;
      over_threshold += observed > 27 ? 1 : 0;
      promised += hindcast.exceedance[0](1, i);
      ASSERT_EQ(hindcast.quantiles[0](1, i), hindcast.field.lower(1, i));
      ASSERT_NEAR(hindcast.terciles[0](1, i) + hindcast.terciles[1](1, i) + hindcast.terciles[2](1, i), 1, 1e-5);
      ASSERT_LE(hindcast.percentile_exceedance[0](1, i), hindcast.terciles[2](1, i));
    }
  }
  EXPECT_NEAR(under_quantile / count, 0.95, 0.025);
  EXPECT_NEAR(promised / count, over_threshold / count, 0.02);

  // Members are centred on the mean, and one that is warm at the first lead tends to be warm at the second.
  const Forecast& forecast = outcome.study.forecast.value();
  double sum = 0, products = 0, squares = 0;
  for (const Matrix<float>& member : forecast.members) {
    sum += member(0, 7) - forecast.field.mean(0, 7);
    for (size_t i = 0; i < series.space.size(); ++i) {
      products += (member(0, i) - forecast.field.mean(0, i)) * (member(1, i) - forecast.field.mean(1, i));
      squares += std::pow(member(0, i) - forecast.field.mean(0, i), 2);
    }
  }
  EXPECT_NEAR(sum, 0, 1e-3);
  EXPECT_NEAR(products / squares, 0.72, 0.2);
}

TEST(Distribution, RainIsNeverNegative) {
  Random random(8);
  Task task = task_of(stations(360, 3, {.months = 1}, [&](size_t row, size_t) {
    return std::max(0.0F, 50 * summer(row)) * static_cast<float>(-std::log(1 - random.uniform()));
  }));
  task.target.series.variable.name = "precip";
  for (const Forecast& hindcast : run(task, settings_for("lim", 2)).hindcasts)
    for (const float value : hindcast.field.lower.flat()) ASSERT_GE(value, 0);

  // Anomalies that go by the same name keep their sign.
  for (float& value : task.target.series.values.flat()) value -= 20;
  EXPECT_NEAR(run(task, settings_for("climatology", 7)).study.forecast.value().field.mean(6, 0), -20, 0.1);
}

TEST(Distribution, MonthlyRainThatAlwaysFallsIsForecastToFall) {
  Random random(8);
  Task task = task_of(stations(600, 4, {.months = 1}, [&](size_t row, size_t) {
    return (60 + 50 * summer(row)) * static_cast<float>(std::exp(0.5 * random.normal()));
  }));
  task.target.series.variable.name = "precip";
  Settings settings = settings_for("climatology", 1);
  settings.forecast.thresholds = {0};
  const Finished outcome = run(task, settings);
  double chance = 0;
  for (const Forecast& hindcast : outcome.hindcasts) chance += hindcast.exceedance[0](0, 0);
  EXPECT_GT(chance / static_cast<double>(outcome.hindcasts.size()), 0.97);
  EXPECT_NEAR(outcome.score("coverage_80"), 0.8, 0.1);
}

TEST(Gaps, TheSplitCountsStepsWithDataAndAStoppedStationIsNamed) {
  Random random(3);
  std::vector<float> level(2);
  const Task task = task_of(stations(600, 2, {.months = 1}, [&](size_t row, size_t i) {
    level[i] = 0.9F * level[i] + static_cast<float>(random.normal());
    return (row >= 300 && row < 500) || (i == 1 && row >= 576) ? missing_value : level[i];
  }));
  const Finished outcome = run(task, hasty_settings_for("auto", 1));
  EXPECT_EQ(outcome.settings.hindcast.train_until, "1993-04-01");
  EXPECT_LT(outcome.score("rmse"), 0.7 * outcome.score("rmse", "climatology"));
  EXPECT_NE(outcome.study.notes.back().find("1 was last seen on 1997-12-01"), std::string::npos);
  const Estimate& field = outcome.study.forecast.value().field;
  EXPECT_GT(field.upper(0, 1) - field.lower(0, 1), 1.5 * (field.upper(0, 0) - field.lower(0, 0)));
}

TEST(FreeRun, KeepsTheSeasonalCycleOverTheWholeRecord) {
  const Task task = small_ocean();
  Settings settings = settings_for("ridge recursive", 2);
  settings.transform = {.seasonal_cycle = false, .baseline_years = 0};
  settings.model.free_run = true;
  settings.model.window = 8;
  const Study study = run(task, settings).study;
  EXPECT_EQ(study.free_run.value().leads(), 472);
  EXPECT_EQ(study.free_run.value().valid_time.back(), task.target.series.time.stamps.back());
  ASSERT_EQ(study.free_run_rmse.size(), 472);
  EXPECT_LT(study.free_run_rmse[5], 1);
  EXPECT_LT(study.free_run_rmse.back(), 3);
}

TEST(Plan, RefusesWhatTheRecordOrTheKindCannotDo) {
  const Task task = small_ocean();
  const auto planned = [&](const char* words, const char* train_until) {
    return [&task, words, train_until] {
      Settings settings = settings_for(words, 6);
      settings.hindcast.train_until = train_until;
      complete(settings, task);
    };
  };
  EXPECT_TRUE(fails_with<DataError>("training period is too short", planned("lim", "1950")));
  EXPECT_TRUE(fails_with<DataError>("test period is too short", planned("lim", "1989-10")));
  EXPECT_TRUE(fails_with<UsageError>("hindcast.train_until", planned("lim", "last year")));
  EXPECT_TRUE(fails_with<UsageError>("target.season", planned("cca", "")));
  EXPECT_TRUE(fails_with<UsageError>("model.strategy", planned("lstm cells recursive", "")));
}

TEST(Forecaster, AnUpdateWithNewerDataAloneTrainsANetworkOnAndKeepsItsModes) {
  const Finished outcome = run(small_ocean(), hasty_settings_for("lstm", 2));
  Task newer = task_of(SimulatedOcean::simulate({.rows = 6, .columns = 10, .steps = 60, .seed = 9}).series);
  newer.target.series.time = TimeAxis::regular({.year = 1990}, {.months = 1}, 60);
  Monitor monitor;
  const Archive updated = load_forecaster(outcome.study.model, outcome.settings)->updated(newer, monitor);
  const auto modes = [](const Archive& model) {
    const Archive& design = model.child("models").child("0").child("framing").child("design");
    return design.child("basis").child("pod").get<Matrix<float>>("modes").flat();
  };
  const auto weights = [](const Archive& model) {
    return model.child("models").child("0").child("members").child("0").get<std::vector<float>>("parameters");
  };
  EXPECT_TRUE(std::ranges::equal(modes(updated), modes(outcome.study.model)));
  EXPECT_NE(weights(updated), weights(outcome.study.model));
  EXPECT_NEAR(weights(updated)[0], weights(outcome.study.model)[0], 0.01);

  const Finished linear = run(small_ocean(), settings_for("lim", 2));
  EXPECT_TRUE(fails_with<DataError>(
      "whole record", [&] { load_forecaster(linear.study.model, linear.settings)->updated(newer, monitor); }));
}

TEST(Forecaster, RefusesAHistoryShorterThanItsBaseline) {
  Task task = small_ocean();
  const Finished outcome = run(task, settings_for("lim", 2));
  Series& series = task.target.series;
  series.values = Matrix<float>::copy_of(series.values.view().row_range(420, 60));
  series.time = series.time.slice(420, 60);
  Monitor monitor;
  const auto stored = load_forecaster(outcome.study.model, outcome.settings);
  EXPECT_TRUE(fails_with<DataError>("looks back 120 steps", [&] {
    stored->forecast(
        task, {}, [](const Forecast&) {}, monitor);
  }));
}

}  // namespace
}  // namespace eofcast::testing
