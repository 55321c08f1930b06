#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "study/planted.hpp"

namespace eofcast::testing {
namespace {

constexpr Step daily{.seconds = seconds_per_day};
constexpr int leads = 4;

Series weather(size_t rows, size_t count, Step step) {
  Random random(5);
  std::vector<double> state(count);
  return stations(rows, count, step, [&](size_t, size_t i) {
    return static_cast<float>(state[i] = 0.6 * state[i] + 0.8 * random.normal());
  });
}

struct System {
  std::string name = "model";
  /// Its correlation with what happens.
  double skill = 0.9;
  size_t every = 1, length = leads;
  RowRange rows = {0, 1'000'000};
};

/// Forecasts in other units than the record's, with a bias that grows with the lead.
Guidance forecasts_of(const Series& truth, const System& system) {
  Random random = Random(3).fork(system.name);
  const size_t rows = truth.time.size(), places = truth.space.size();
  Guidance guidance{system.name, {}};
  for (size_t row = system.rows.first; row < std::min(system.rows.end, rows); row += system.every) {
    const Instant time = truth.time.periods[row].end;
    Guidance::Start start{time, time, {}, {system.length, places}, {}};
    for (size_t lead = 1; lead <= system.length; ++lead) {
      start.periods.push_back(truth.time.period_after(row, lead));
      for (size_t at = 0; at < places; ++at) {
        const double foreseen = system.skill * (row + lead < rows ? truth.values(row + lead, at) : 0);
        const double error = std::sqrt(1 - system.skill * system.skill) * random.normal();
        start.mean(lead - 1, at) = static_cast<float>(273 + static_cast<double>(lead) + 5 * (foreseen + error));
      }
    }
    guidance.starts.push_back(std::move(start));
  }
  return guidance;
}

Task guided(const Series& truth, const std::vector<System>& systems) {
  Task task = task_of(truth);
  for (const System& system : systems) task.guidance.push_back(forecasts_of(truth, system));
  return task;
}

Settings plain() { return settings_for("ridge cells", leads); }

double width(const Forecast& forecast) { return forecast.field.upper(0, 0) - forecast.field.lower(0, 0); }

TEST(Guidance, IsCalibratedWhateverItsUnitsAndDrift) {
  const Series truth = weather(1500, 2, daily);
  const Finished outcome = run(guided(truth, {{}}), plain());
  // What the source alone would leave, perfectly calibrated.
  EXPECT_LT(outcome.score("rmse"), 1.05 * std::sqrt(1 - 0.81));
  EXPECT_NEAR(outcome.score("coverage_80"), 0.8, 0.05);
  EXPECT_GT(outcome.score("rmse", "model"), 3);
}

TEST(Guidance, OfPureNoiseCostsUnderTwoPercent) {
  for (const auto& [rows, step] : {std::pair<size_t, Step>{1500, daily}, {300, {.months = 1}}}) {
    const Series truth = weather(rows, 2, step);
    const Task task = guided(truth, {{.name = "a", .skill = 0}, {.name = "b", .skill = 0, .every = 3}});
    EXPECT_LT(run(task, plain()).score("rmse"), 1.02 * run(task_of(truth), plain()).score("rmse")) << rows;
  }
}

TEST(Guidance, AUselessSourceDoesNotDiluteAGoodOne) {
  const Series truth = weather(1500, 2, daily);
  EXPECT_LT(run(guided(truth, {{}, {.name = "noise", .skill = 0}}), plain()).score("rmse"),
            1.05 * run(guided(truth, {{}}), plain()).score("rmse"));
}

TEST(Guidance, SourcesMayCoverDifferentYears) {
  const Series truth = weather(1500, 2, daily);
  const Task task = guided(truth, {{.name = "retired", .rows = {0, 500}}, {.name = "new", .rows = {600, 1500}}});
  EXPECT_LT(run(task, plain()).score("rmse"), 0.47);
}

TEST(Guidance, AnIssueBetweenStartsUsesTheLatestAtItsLongerLead) {
  const Series truth = weather(2500, 2, daily);
  EXPECT_LT(run(guided(truth, {{.every = 5, .length = leads + 4}}), plain()).score("rmse"), 0.48);
}

TEST(Guidance, StartsNotYetKnownChangeNoBit) {
  const Series truth = weather(700, 2, daily);
  Task task = guided(truth, {{.every = 2, .length = leads + 2}});
  for (Guidance::Start& start : task.guidance[0].starts) start.known += seconds_per_day / 2;
  Settings settings = plain();
  settings.hindcast.refit_every = 40;
  const Finished clean = run(task, settings);
  for (const size_t issue : {size_t{0}, size_t{1}, clean.hindcasts.size() / 2}) {
    Task spoiled = task;
    const Instant issue_time = truth.time.periods[truth.time.rows_before(clean.hindcasts[issue].init)].end;
    for (Guidance::Start& start : spoiled.guidance[0].starts)
      if (start.known > issue_time) std::ranges::fill(start.mean.flat(), 1e4F);
    const Finished other = run(spoiled, settings);
    for (size_t i = 0; i <= issue; ++i) EXPECT_TRUE(same_bits(clean.hindcasts[i], other.hindcasts[i])) << i;
    EXPECT_FALSE(same_bits(clean.hindcasts[issue + 3], other.hindcasts[issue + 3]));
  }
}

TEST(Guidance, AStoredModelNeedsOnlyTheNewestStart) {
  Task task = guided(weather(700, 2, daily), {{}, {.name = "other", .skill = 0.7}});
  const Finished outcome = run(task, plain());
  for (Guidance& guidance : task.guidance) guidance.starts.erase(guidance.starts.begin(), guidance.starts.end() - 1);
  ASSERT_TRUE(outcome.study.forecast);
  EXPECT_TRUE(same_bits(stored_forecasts(outcome.study.model, task, outcome.settings).at(0),
                        outcome.study.forecast.value_or(Forecast{})));
}

TEST(Guidance, WithoutAStartTheForecastIsTheRecordsOwn) {
  const Series truth = weather(700, 2, daily);
  const Forecast with = run(guided(truth, {{}}), plain()).study.forecast.value_or(Forecast{}),
                 alone = run(task_of(truth), plain()).study.forecast.value_or(Forecast{});
  const Study late = run(guided(truth, {{.rows = {0, 690}}}), plain()).study;
  EXPECT_TRUE(same_bits(late.forecast.value_or(Forecast{}), alone));
  EXPECT_GT(width(alone), 1.5 * width(with));
  EXPECT_TRUE(mentions(late.notes, "no usable start"));
}

TEST(Guidance, AWeakSourceAloneIsNotTrustedLikeTheRest) {
  const Series truth = weather(1500, 2, daily);
  Task task = guided(truth, {{.skill = 0.8}, {.name = "weak", .skill = 0.2, .rows = {0, 1500}}});
  const double alone = run(task_of(truth), plain()).score("rmse");
  Settings settings = plain();
  settings.hindcast.train_until = complete(settings, task).hindcast.train_until;
  task.guidance[0].starts.resize(training_rows(truth.time, settings.hindcast) - leads);
  const Finished outcome = run(task, settings);
  EXPECT_LT(outcome.score("rmse"), 1.02 * alone);
  EXPECT_NEAR(outcome.score("coverage_80"), 0.8, 0.05);
}

TEST(Guidance, AStartUnlikeAnyInTrainingIsLeftOutAndNamed) {
  const Task task = guided(weather(700, 8, daily), {{.length = 1}});
  const Finished outcome = run(task, plain());
  Task without = task;
  without.guidance[0].starts.clear();
  const Forecast fallback = stored_forecasts(outcome.study.model, without, outcome.settings).at(0);
  for (const auto& [factor, offset] : {std::pair(30.0F, 0.0F), {1.0F, -273.0F}, {0.0F, 274.0F}}) {
    Task broken = task;
    for (float& value : broken.guidance[0].starts.back().mean.flat()) value = factor * value + offset;
    Monitor monitor;
    const auto check = [&](const Forecast& forecast) { EXPECT_TRUE(same_bits(forecast, fallback)); };
    EXPECT_TRUE(mentions(load_forecaster(outcome.study.model, outcome.settings)->forecast(broken, {}, check, monitor),
                         "unlike any in training"));
  }
}

/// April's rain at 12 stations, and March forecasts of it for the last 36 of 40 years.
Task seasonal_outlook(double skill, size_t systems) {
  Task task = planted_task({.years = 40, .target = grid_space(3, 4), .noise = 5});
  task.predictors.clear();
  const Series& rain = task.target.series;
  for (size_t system = 0; system < systems; ++system) {
    Random random(system + 1);
    Guidance& guidance = task.guidance.emplace_back(Guidance{"model " + std::to_string(system), {}});
    for (size_t april = 4 * 12 + 3; april < rain.time.size(); april += 12) {
      const Instant time = rain.time.periods[april - 1].start;
      Guidance::Start start{time, time, {rain.time.periods[april]}, {1, rain.space.size()}, {}};
      const double shared_error = random.normal();
      for (size_t at = 0; at < rain.space.size(); ++at)
        start.mean(0, at) = static_cast<float>(5 + skill * (rain.values(april, at) - 100) / 20 + shared_error);
      guidance.starts.push_back(std::move(start));
    }
  }
  return task;
}

TEST(Guidance, SevenModelsWithFewStartsMakeASkilfulOutlook) {
  Settings settings = quick("auto");
  settings.hindcast.train_until = "1922";
  // Their mean has an error of 1 / sqrt(7) of the signal, which leaves 0.35 of it.
  EXPECT_LT(run(seasonal_outlook(1, 7), settings).ratio(), 0.6);
  Task alone = seasonal_outlook(0, 7);
  const double with_noise = run(alone, settings).score("rmse");
  alone.guidance.clear();
  EXPECT_LT(with_noise, 1.02 * run(alone, settings).score("rmse"));
}

/// A surge that remembers 0.8 of itself and follows the wind, with an unforeseeable part of size 0.3 at each step.
class KnownAhead : public ::testing::TestWithParam<const char*> {};

TEST_P(KnownAhead, WindGivesNearlyTheBestPossibleSurge) {
  constexpr size_t rows = 4000;
  const Series wind = weather(rows + leads, 1, daily);
  Random random(9);
  double surge = 0;
  Task task = task_of(stations(rows, 1, daily, [&](size_t row, size_t) {
    return static_cast<float>(surge = 0.8 * surge + wind.values(row, 0) + 0.3 * random.normal());
  }));
  task.predictors.push_back({.label = "wind", .series = wind, .known_ahead = true});
  double best = 0;
  for (int lead = 1; lead <= leads; ++lead) best += 0.09 * (1 - std::pow(0.64, lead)) / (1 - 0.64) / leads;
  const Settings settings = settings_for(GetParam(), leads);
  const Finished outcome = run(task, settings);
  EXPECT_LT(outcome.score("rmse"), 1.15 * std::sqrt(best));
  EXPECT_NEAR(outcome.score("coverage_80"), 0.8, 0.05);

  // Without the wind of the last two leads, those alone are less certain, be it cut off or blank.
  const auto widths = [&] {
    const Estimate field = stored_forecasts(outcome.study.model, task, outcome.settings).at(0).field;
    return std::pair(field.upper(1, 0) - field.lower(1, 0), field.upper(3, 0) - field.lower(3, 0));
  };
  const auto [early, late] = widths();
  task.predictors[0].series.values(rows + 2, 0) = task.predictors[0].series.values(rows + 3, 0) = missing_value;
  const auto blank = widths();
  EXPECT_NEAR(blank.first, early, 1e-4);
  EXPECT_GT(blank.second, 2 * late);
  cut(task.predictors[0].series, rows + 2);
  EXPECT_EQ(widths(), blank);
}

INSTANTIATE_TEST_SUITE_P(Kinds, KnownAhead, ::testing::Values("auto", "ridge", "ridge cells"));

TEST(Predictors, ThatAreNotKnownAheadGiveNothingOfTheFuture) {
  const Series truth = weather(700, 1, daily);
  Task task = task_of(truth);
  task.predictors.push_back({.label = "copy", .series = truth});
  EXPECT_GT(run(task, plain()).ratio(), 0.85);
}

}  // namespace
}  // namespace eofcast::testing
