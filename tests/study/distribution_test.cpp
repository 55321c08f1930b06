#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/vector_math.hpp"
#include "study/planted.hpp"
#include "support/expect.hpp"
#include "transform/climate.hpp"
#include "transform/nearest.hpp"

namespace eofcast::testing {
namespace {

constexpr Step daily{.seconds = seconds_per_day};

/// Independent first-order autoregressions of variance 1, passed through a function of the row and the value.
Series red_noise(size_t rows, size_t count, Step step, double memory,
                 const std::function<double(size_t, double)>& shown) {
  Random random(11);
  std::vector<double> state(count);
  return stations(rows, count, step, [&](size_t row, size_t i) {
    state[i] = memory * state[i] + std::sqrt(1 - memory * memory) * random.normal();
    return static_cast<float>(shown(row, state[i]));
  });
}

/// The share of first leads within their interval, among the issues at the rows and stations that are `chosen`.
double coverage(const std::vector<Forecast>& forecasts, const Series& truth,
                const std::function<bool(size_t, size_t)>& chosen) {
  double inside = 0, count = 0;
  for (const Forecast& forecast : forecasts) {
    const size_t row = truth.time.rows_before(forecast.valid_time[0]);
    for (size_t i = 0; row < truth.time.size() && i < truth.space.size(); ++i) {
      if (!chosen(row - 1, i)) continue;
      inside += forecast.field.lower(0, i) <= truth.values(row, i) && truth.values(row, i) <= forecast.field.upper(0, i)
                    ? 1
                    : 0;
      count += 1;
    }
  }
  return inside / count;
}

float least_issued(const std::vector<Forecast>& forecasts) {
  float least = HUGE_VALF;
  for (const Forecast& forecast : forecasts) least = std::min(least, std::ranges::min(forecast.field.lower.flat()));
  return least;
}

TEST(Bounds, MostlyDryRainHasNoTerciles) {
  const Series rain = red_noise(2200, 2, daily, 0, [](size_t, double x) { return 8 * std::max(x - 0.4, 0.0); });
  for (const Forecast& hindcast : run(task_of(rain), settings_for("ridge cells", 1)).hindcasts)
    ASSERT_FALSE(has_value(hindcast.reference.lower_tercile.flat()));
}

TEST(Bounds, AForecastAtABoundIsLikelyToStayThere) {
  Series ice = red_noise(360, 3, {.months = 1}, 0.5, [](size_t row, double x) {
    return std::clamp(0.4 + 0.9 * std::cos(static_cast<double>(row) * 0.5236) + 0.1 * x, 0.0, 1.0);
  });
  ice.variable.standard_name = "sea_ice_area_fraction";
  Settings settings = settings_for("ridge cells", 1);
  settings.forecast.thresholds = {0};
  double chance = 0, count = 0;
  for (const Forecast& hindcast : run(task_of(ice), settings).hindcasts) {
    if (ice.time.rows_before(hindcast.valid_time[0]) % 12 != 6) continue;
    chance += hindcast.exceedance[0](0, 0);
    count += 1;
  }
  EXPECT_LT(chance / count, 0.3);
}

TEST(Bounds, UnnamedRainHasItsDryDays) {
  const Series rain =
      red_noise(2200, 4, daily, 0.5, [](size_t, double x) { return 8 * std::pow(std::max(x - 0.3, 0.0), 1.5); });
  Settings settings = settings_for("ridge cells", 1);
  settings.forecast.thresholds = {0};
  const std::vector<Forecast> hindcasts = run(task_of(rain), settings).hindcasts;
  double wet = 0;
  for (const Forecast& hindcast : hindcasts)
    wet += hindcast.exceedance[0](0, 0) / static_cast<double>(hindcasts.size());
  EXPECT_EQ(least_issued(hindcasts), 0);
  EXPECT_NEAR(wet, 0.38, 0.05);
}

TEST(Bounds, ComeFromTheNameAndUnitsWhereTheRecordHasNotMetThem) {
  Series sea = red_noise(240, 2, {.months = 1}, 0, [](size_t, double x) { return -1.95 + std::exp(x); });
  sea.variable = {"sst", "degC"};
  EXPECT_EQ(least_issued(run(task_of(sea), settings_for("persistence", 1)).hindcasts), -2);
  sea.variable.long_name = "SST anomaly";
  EXPECT_LT(least_issued(run(task_of(sea), settings_for("persistence", 1)).hindcasts), -2.5);
}

TEST(Bounds, APlaceThatNeverThawsIsCovered) {
  Series sea = red_noise(480, 6, {.months = 1}, 0.5,
                         [](size_t row, double x) { return std::max(-1.8, x + static_cast<double>(row) / 240); });
  for (size_t row = 0; row < 480; ++row) sea.values(row, 0) = -1.8F;
  EXPECT_EQ(coverage(run(task_of(sea), hasty_settings_for("auto", 1)).hindcasts, sea,
                     [](size_t, size_t i) { return i == 0; }),
            1);
}

TEST(Bounds, AreDroppedOnceTheRecordCrossesThemButNotIfGiven) {
  const Task falling = task_of(
      red_noise(400, 1, daily, 0.9, [](size_t row, double x) { return 34 + 0.1 * x - static_cast<double>(row) / 10; }));
  Settings settings = settings_for("persistence", 1);
  EXPECT_NEAR(run(falling, settings).hindcasts.back().field.mean(0, 0), -5.8, 0.5);
  settings.forecast.bounds = {0, HUGE_VAL};
  EXPECT_TRUE(fails_with<DataError>("forecast.bounds expects values from 0", [&] { run(falling, settings); }));
}

TEST(Quantity, IsNotToldFromPartOfAStationsName) {
  for (const char* name : {"Lorraine", "Mount Rainier", "Rain am Lech", "Precipice Lake", "Ukraine"})
    EXPECT_FALSE(is_rainfall({name})) << name;
  for (const char* name : {"rain", "Rainfall (mm)", "precip_mm", "PRCP", "tp", "precipitationCal"})
    EXPECT_TRUE(is_rainfall({name})) << name;
}

TEST(Spread, FollowsTheLevelOfARiver) {
  const Series flow = red_noise(2200, 8, daily, 0.9, [](size_t, double x) { return 50 * std::exp(0.9 * x); });
  const std::vector<Forecast> hindcasts = run(task_of(flow), settings_for("ridge cells", 1)).hindcasts;
  EXPECT_GT(least_issued(hindcasts), 0);
  EXPECT_NEAR(coverage(hindcasts, flow, [&](size_t row, size_t i) { return flow.values(row, i) > 150; }), 0.8, 0.08);
  EXPECT_NEAR(coverage(hindcasts, flow, [&](size_t row, size_t i) { return flow.values(row, i) < 20; }), 0.8, 0.12);
}

TEST(Spread, FollowsStormyAndCalmSpells) {
  const auto stormy = [](size_t row) { return row / 130 % 2 == 1; };
  const Series level = red_noise(4000, 6, daily, 0.3, [&](size_t row, double x) { return x * (stormy(row) ? 3 : 1); });
  const std::vector<Forecast> hindcasts = run(task_of(level), settings_for("lim", 1)).hindcasts;
  // One size for all would hold 100% and 62%.
  for (const bool wanted : {false, true})
    EXPECT_NEAR(coverage(hindcasts, level, [&](size_t row, size_t) { return stormy(row) == wanted && row % 130 > 20; }),
                0.8, 0.06);
}

TEST(Spread, HoldsJustAfterAGapInASmoothRecord) {
  Random random(3);
  std::array<double, 2> level{};
  const Series whole = stations(4000, 1, daily, [&](size_t, size_t) {
    level = {1.85 * level[0] - 0.95 * level[1] + random.normal(), level[0]};
    return static_cast<float>(300 + level[0]);
  });
  Task gappy = task_of(whole);
  for (size_t row = 2000; row < 4000; ++row)
    gappy.target.series.values(row, 0) = row % 20 >= 16 ? missing_value : whole.values(row, 0);
  Settings settings = settings_for("ridge cells", 1);
  settings.hindcast.train_until = "1954";
  const std::vector<Forecast> hindcasts = run(gappy, settings).hindcasts;
  EXPECT_NEAR(coverage(hindcasts, whole, [](size_t row, size_t) { return row > 2000 && row % 20 == 0; }), 0.8, 0.1);
  // Climatology's interval is 26 wide, and that after whole data 2.6.
  const Estimate& after_gap = hindcasts[3000 - 1825].field;
  EXPECT_LT(after_gap.upper(0, 0) - after_gap.lower(0, 0), 6);
}

TEST(Spread, WidensWhenAPredictorIsLate) {
  Random random(5);
  const Series cause =
      stations(500, 1, {.months = 1}, [&](size_t, size_t) { return static_cast<float>(random.normal()); });
  Task task = task_of(stations(500, 2, {.months = 1}, [&](size_t row, size_t) {
    return (row > 0 ? cause.values(row - 1, 0) : 0) + 0.3F * static_cast<float>(random.normal());
  }));
  task.predictors.push_back({"cause", cause});
  const Finished outcome = run(task, settings_for("ridge", 1));
  cut(task.predictors[0].series, 498);
  const Estimate late = stored_forecasts(outcome.study.model, task, outcome.settings).at(0).field;
  EXPECT_NEAR(late.upper(0, 0) - late.lower(0, 0), 2.56 * std::sqrt(1.09), 0.4);
}

TEST(TrackRecord, CorrectsAFitThatIsNotRenewedAlikeInARunAndFromTheStoredModel) {
  const Series level =
      red_noise(960, 4, {.months = 1}, 0, [](size_t row, double x) { return x + (row < 480 ? 0 : 3); });
  const Task task{{"target", level, Season{4, 1}}};
  Task early = task;
  cut(early.target.series, 480);
  Settings settings = quick("climatology");
  const Finished stored = run(early, settings);
  settings.hindcast.train_until = "1989";
  const Finished outcome = run(task, settings);
  // Uncorrected, the intervals would hold 5%.
  EXPECT_GT(outcome.score("coverage_80"), 0.7);
  const Period last{outcome.hindcasts.back().init, outcome.hindcasts.back().init + 1};
  EXPECT_TRUE(
      same_bits(stored_forecasts(stored.study.model, task, stored.settings, last).at(0), outcome.hindcasts.back()));
}

TEST(Terciles, NoiseEarnsNoSkill) {
  const Series white = red_noise(360, 300, {.months = 1}, 0, [](size_t, double x) { return 20 + x; });
  for (const std::optional<Season> season : {std::optional<Season>(), std::optional(Season{4, 1})}) {
    const Finished outcome = run({{"target", white, season}}, settings_for("climatology", 1));
    EXPECT_LT(outcome.score("rpss"), 0.003);
    EXPECT_NEAR(outcome.score("roc_area_normal"), 0.5, 0.02);
    EXPECT_NEAR(outcome.score("roc_area_above"), 0.5, 0.02);
  }
}

TEST(Terciles, OfCountsLieBetweenTheValuesThatOccur) {
  // 0, 1 and 2 are equally likely, and are the three categories.
  Random random(9);
  const Series counts =
      stations(2400, 3, {.months = 1}, [&](size_t, size_t) { return static_cast<float>(random.below(3)); });
  for (const std::optional<Season> season : {std::optional<Season>(), std::optional(Season{4, 1})}) {
    const Reference reference =
        run({{"target", counts, season}}, settings_for("climatology", 1)).hindcasts[0].reference;
    for (size_t station = 0; station < 3; ++station) {
      EXPECT_EQ(reference.lower_tercile(0, station), 0.5);
      EXPECT_EQ(reference.upper_tercile(0, station), 1.5);
    }
  }
}

TEST(References, DoNotDependOnTheModelsSettings) {
  const Task task =
      task_of(red_noise(360, 2, {.months = 1}, 0.7, [](size_t row, double x) { return x + (row % 12 < 6 ? 5 : 0); }));
  Settings settings = settings_for("lim", 3);
  const Finished usual = run(task, settings);
  settings.transform.seasonal_cycle = false;
  const Finished changed = run(task, settings);
  for (const char* name : {"climatology", "persistence"})
    EXPECT_EQ(usual.score("rmse", name), changed.score("rmse", name));
  settings.model.kind = "persistence";
  EXPECT_EQ(run(task, settings).score("rmse", "persistence"), usual.score("rmse", "persistence"));
}

TEST(Predictors, ThatRepeatTheTargetCostAnInverseModelNothing) {
  Task task = task_of(red_noise(480, 8, {.months = 1}, 0.9, [](size_t, double x) { return x; }));
  const double alone = run(task, settings_for("lim", 6)).score("rmse");
  task.predictors.push_back({"copy", task.target.series});
  EXPECT_NEAR(run(task, settings_for("lim", 6)).score("rmse") / alone, 1, 0.005);
}

TEST(Predictors, OnACurvedGridAreMatchedByTheirCoordinates) {
  const auto sheared = [](double south, bool flipped) {
    Space space = grid_space(3, 4);
    for (size_t cell = 0; cell < 12; ++cell) {
      const auto row = static_cast<double>(flipped ? 2 - cell / 4 : cell / 4), column = static_cast<double>(cell % 4);
      space.grid.latitude.push_back(space.latitude[cell] = south + row + 0.2 * column);
      space.grid.longitude.push_back(space.longitude[cell] = column + 0.2 * row);
    }
    return space;
  };
  EXPECT_EQ(nearest_places(sheared(40, true), sheared(40, false)),
            (std::vector<size_t>{8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3}));
  EXPECT_TRUE(nearest_places(sheared(-50, false), sheared(40, false)).empty());
}

TEST(Auto, KeepsUpWithPersistenceOnWalksThatLingered) {
  Random random(12);
  for (int walks = 0; walks < 12;) {
    float level = 500;
    const Series walk =
        stations(300, 1, daily, [&](size_t, size_t) { return level += static_cast<float>(random.normal()); });
    // Over the training period, it seems to forget its state within two or three weeks.
    const float persistence = Climate::fit(Past(walk, 240), false).persistence[0];
    if (persistence > 0.96 || persistence < 0.94) continue;
    const Finished outcome = run(task_of(walk), settings_for("auto", 10));
    EXPECT_LT(outcome.score("rmse") / outcome.score("rmse", "persistence"), 1.05) << walks;
    ++walks;
  }
}

}  // namespace
}  // namespace eofcast::testing
