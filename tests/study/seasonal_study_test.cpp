#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "study/planted.hpp"
#include "support/expect.hpp"

namespace eofcast {
namespace {

using namespace testing;

TEST(SeasonalSkill, EveryKindWithPredictorsFindsAPlantedSignal) {
  for (const Space& target : {Space::of_stations({"town"}), Space::of_stations({"north", "south"}), grid_space(3, 4)}) {
    const Task task = planted_task({.years = 60, .target = target});
    for (const std::string kind : {"auto", "ridge", "pcr", "cca", "stepwise", "ga-mlp", "mlp"}) {
      Settings settings = quick(kind);
      settings.model.epochs = 100;
      settings.seasonal.generations = settings.seasonal.population = 40;
      // The best possible is 0.45.
      EXPECT_LT(run(task, settings).ratio(), 0.7) << kind << " at " << target.size();
    }
  }
}

TEST(SeasonalSkill, TheEvolvedNetworkBeatsStepwiseOnACurvedSignal) {
  const Task task =
      planted_task({.years = 100, .response = [](double s) { return 100 + 20 * s + 20 * s * s; }, .noise = 4});
  Settings settings{.model = {.kind = "stepwise"}, .seasonal = {.folds = 3}};
  const double linear = run(task, settings).ratio();
  settings.model.kind = "ga-mlp";
  for (const std::string method : {"one", "two"}) {
    settings.seasonal.method = method;
    EXPECT_LT(run(task, settings).ratio(), 0.8 * linear) << method;
  }
}

TEST(SeasonalSkill, AutoFollowsWarming) {
  Task task = planted_task({.years = 60, .response = [](double) { return 10; }, .noise = 0.3});
  task.target.series.variable = {"temperature", "degC"};
  for (size_t row = 0; row < 720; ++row) task.target.series.values(row, 0) += 0.004F * row;
  // The best possible is 0.2.
  EXPECT_LT(run(task, quick("auto")).ratio(), 0.4);
}

TEST(SeasonalSkill, AutoFindsNoWarmingInNoise) {
  double mean = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Task task = planted_task({.years = 60, .response = [](double) { return 100; }, .seed = seed});
    task.target.series.variable = {"temperature", "K"};
    mean += run(task, quick("auto")).ratio() / 6;
  }
  EXPECT_NEAR(mean, 1, 0.02);
}

TEST(SeasonalSkill, ScreeningDoesNotFlatterTheInterval) {
  // Eight of 300 columns of noise fit the training years closely, and tell nothing of the others.
  Task task = planted_task({.years = 230});
  task.predictors = {{"noise", noise({"noise"}, Space::of_stations(std::vector<std::string>(300, "x")), 230, Random(3)),
                      Season{1, 1}}};
  const Finished outcome =
      run(task, {.hindcast = {.train_until = "1940"}, .model = {.kind = "stepwise"}, .seasonal = {.predictors = 8}});
  EXPECT_GT(outcome.ratio(), 1);
  EXPECT_NEAR(outcome.score("coverage_80"), 0.8, 0.1);
}

TEST(SeasonalForecast, RainfallIsSkewedAndDryPlacesAreMasked) {
  Task task = planted_task({.target = Space::of_stations({"wet", "desert"}),
                            .response = [](double s) { return 30 * std::exp(s); },
                            .noise = 20});
  for (size_t row = 0; row < 360; ++row) task.target.series.values(row, 1) = row % 60 == 3 ? 1 : 0;
  Settings settings = quick("pcr");
  settings.forecast = {.quantiles = {0.1, 0.5}, .thresholds = {-1}, .percentiles = {200.0 / 3}};
  for (const Forecast& forecast : run(task, settings).hindcasts) {
    EXPECT_GE(forecast.field.lower(0, 0), 0);
    EXPECT_EQ(forecast.quantiles[0](0, 0), forecast.field.lower(0, 0));
    EXPECT_LT(forecast.quantiles[1](0, 0), forecast.field.mean(0, 0));
    EXPECT_EQ(forecast.exceedance[0](0, 0), 1);
    EXPECT_NEAR(forecast.percentile_exceedance[0](0, 0), forecast.terciles[2](0, 0), 1e-6);
    EXPECT_NEAR(forecast.terciles[0](0, 0) + forecast.terciles[1](0, 0) + forecast.terciles[2](0, 0), 1, 1e-6);
    EXPECT_TRUE(std::isnan(forecast.terciles[0](0, 1)));
    EXPECT_EQ(forecast.field.lower(0, 1), 0);
    EXPECT_GE(forecast.field.upper(0, 1), forecast.field.mean(0, 1));
  }
  task.target.series.variable = {"temperature", "degC"};
  const Forecast symmetric = run(task, settings).hindcasts[0];
  EXPECT_FLOAT_EQ(symmetric.quantiles[1](0, 0), symmetric.field.mean(0, 0));
}

TEST(SeasonalForecast, UnnamedStationsAreSkewedOnlyIfEachVariesWidely) {
  for (const double noise : {2.0, 40.0}) {
    Task task = planted_task(
        {.target = Space::of_stations({"a", "b"}), .response = [](double) { return 100; }, .noise = noise});
    task.target.series.variable = {"value"};
    for (size_t row = 0; row < 360; ++row) task.target.series.values(row, 1) *= 10;
    Settings settings = quick("climatology");
    settings.forecast.quantiles = {0.5};
    const Forecast forecast = run(task, settings).hindcasts[0];
    EXPECT_EQ(forecast.quantiles[0](0, 0) < forecast.field.mean(0, 0), noise > 10);
  }
}

TEST(SeasonalForecast, MembersAreCoherentAndFillTheInterval) {
  Task task = planted_task({.target = Space::of_stations({"here", "next door"})});
  for (size_t row = 0; row < 360; ++row) task.target.series.values(row, 1) = 2 * task.target.series.values(row, 0);
  Settings settings = quick("ridge");
  settings.forecast.members = 200;
  const Forecast forecast = run(task, settings).hindcasts[0];
  int inside = 0;
  for (const Matrix<float>& member : forecast.members) {
    EXPECT_NEAR(member(0, 1), 2 * member(0, 0), 0.01);
    inside += forecast.field.lower(0, 0) < member(0, 0) && member(0, 0) < forecast.field.upper(0, 0);
  }
  EXPECT_NEAR(inside, 160, 15);
}

TEST(SeasonalStudy, WaitsForPredictorsThatHaveNotArrived) {
  const Task task = planted_task({});
  const Finished outcome = run(task, quick("pcr"));
  EXPECT_FALSE(outcome.study.forecast);
  EXPECT_EQ(outcome.study.awaited, std::vector<std::string>{"predictor 1 (sst) for Jan 1931"});
  EXPECT_EQ(outcome.hindcasts.size(), 10);
  EXPECT_TRUE(fails_with<DataError>("Jan 1931", [&] { stored_forecasts(outcome.study.model, task, quick("pcr")); }));
}

TEST(SeasonalStudy, AStoredModelForecastsARangeAndIsUpdated) {
  const Task task = planted_task({});
  Task earlier = task;
  cut(earlier.target.series, 12 * 20);
  const Settings settings = complete(quick("auto"), earlier);
  const Archive model = run(earlier, settings).study.model;
  const Finished whole = run(task, quick("auto"));
  const Period issues{whole.hindcasts[0].init, whole.hindcasts.back().init + 1};
  EXPECT_TRUE(std::ranges::equal(stored_forecasts(model, task, settings, issues), whole.hindcasts, same_bits));
  Monitor monitor;
  const Archive updated = load_forecaster(model, settings)->updated(task, monitor);
  EXPECT_TRUE(same_bits(stored_forecasts(updated, task, settings, issues)[0],
                        stored_forecasts(whole.study.model, task, settings, issues)[0]));
  EXPECT_TRUE(fails_with<DataError>("10 years in 1921-1930",
                                    [&] { load_forecaster(updated, settings)->updated(earlier, monitor); }));
}

TEST(SeasonalStudy, AStoredModelFollowsPredictorsThatMovedOn) {
  Task task = planted_task({});
  cut(task.target.series, 12 * 20);
  Task earlier = task;
  cut(earlier.predictors[0].series, 12 * 23);
  const Settings settings = quick("ridge");
  const Archive model = run(earlier, settings).study.model;
  const auto year_forecast = [&](const Task& data) {
    return to_date(stored_forecasts(model, data, settings).at(0).valid_time[0], Calendar::standard).year;
  };
  EXPECT_EQ(year_forecast(earlier), 1921);
  EXPECT_EQ(year_forecast(task), 1930);
}

TEST(SeasonalStudy, LeavesOutAWindowAndSaysSo) {
  Task task = planted_task({});
  Settings settings = quick("pcr");
  settings.hindcast.leave_out = 3;
  const Finished before = run(task, settings);
  EXPECT_EQ(before.hindcasts.size(), 30);
  EXPECT_TRUE(mentions(before.study.notes, "trains on later years"));
  for (const size_t year : {9, 10, 11}) task.target.series.values(12 * year + 3, 0) += 50;
  const Finished after = run(task, settings);
  for (const size_t year : {9, 10, 11}) EXPECT_EQ(same_bits(before.hindcasts[year], after.hindcasts[year]), year == 10);
}

TEST(SeasonalStudy, NamesTheStationsThatAreNotHindcastOrScored) {
  Task task = planted_task({.target = Space::of_stations({"whole", "closed", "new", "newest"})});
  for (size_t row = 0; row < 360; ++row) {
    task.target.series.values(row, row < 240 ? 2 : 1) = missing_value;
    if (row < 324) task.target.series.values(row, 3) = missing_value;
  }
  Settings settings = quick("pcr");
  const Study study = run(task, settings).study;
  EXPECT_TRUE(mentions(study.notes, "(new, newest), there is no hindcast"));
  EXPECT_TRUE(mentions(study.notes, "(closed), the test period has no value"));
  EXPECT_TRUE(mentions(study.notes, "(newest), there are too few complete seasons for a forecast"));
  EXPECT_TRUE(mentions(study.notes, "(closed, new), some years are missing"));
  EXPECT_TRUE(mentions({study.verification.verdict}, "56.5% of the observations had no forecast"));
  settings.hindcast.refit_every = 1;
  EXPECT_TRUE(mentions(run(task, settings).study.notes, "(new), some issues have no hindcast"));
}

TEST(SeasonalStudy, CopesWithSourcesThatNeverVary) {
  for (const bool target : {true, false}) {
    Task task = planted_task({.target = grid_space(3, 4)});
    std::ranges::fill((target ? task.target : task.predictors[0]).series.values.flat(), 7);
    for (const std::string kind : {"auto", "cca", "mlp"})
      EXPECT_TRUE(std::isfinite(run(task, quick(kind)).hindcasts[0].field.upper(0, 0)));
  }
}

TEST(SeasonalStudy, RefusesWhatItCannotDo) {
  Task task = planted_task({});
  EXPECT_TRUE(fails_with<UsageError>("step by step", [&] { run(task, quick("lstm")); }));
  EXPECT_TRUE(fails_with<UsageError>("forecast.leads", [&] { run(task, {.forecast = {.leads = 3}}); }));
  EXPECT_TRUE(fails_with<DataError>("from 1910 to 1929", [&] { run(task, {.hindcast = {.train_until = "1905"}}); }));
  EXPECT_TRUE(fails_with<DataError>("too short", [&] { run(planted_task({.years = 8}), {}); }));
  for (const HindcastSettings& both :
       {HindcastSettings{.train_until = "1920", .leave_out = 3}, HindcastSettings{.refit_every = 1, .leave_out = 3}})
    EXPECT_TRUE(fails_with<UsageError>("cannot go with", [&] { run(task, {.hindcast = both}); }));
  task.predictors.clear();
  EXPECT_TRUE(fails_with<UsageError>("needs a predictor", [&] { run(task, quick("pcr")); }));
  EXPECT_TRUE(run(task, {}).study.forecast);
}

}  // namespace
}  // namespace eofcast
