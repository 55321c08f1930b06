// What every kind of model must do, on either sort of task.
#include <algorithm>

#include "core/random.hpp"
#include "core/vector_math.hpp"
#include "learn/kinds.hpp"
#include "study/planted.hpp"
#include "support/expect.hpp"

namespace eofcast::testing {
namespace {

constexpr size_t contract_rows = 300, contract_training_rows = 264;

/// A grid with gaps, a cell that first appears in the test period, an index box, and two predictors.
Task awkward_steps() {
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

/// A grid with gaps on both sides, a table as a second predictor, an index box, and next year's predictors.
Task awkward_seasons() {
  Task task = planted_task({.years = 25, .target = grid_space(3, 4)});
  task.predictors.push_back(
      {"predictor 2", noise({"indices"}, Space::of_stations({"a", "b", "c"}), 25, Random(9)), Season{2, 2}});
  task.indices = {{"corner", {0, 1, 4}}};
  task.target.series.values(12 * 2 + 3, 5) = task.predictors[0].series.values(12 * 3, 7) = missing_value;
  for (size_t row = 0; row < 12 * 19; ++row)
    task.target.series.values(row, 11) = task.predictors[1].series.values(row, 0) = missing_value;
  cut(task.target.series, 12 * 24);
  return task;
}

struct Contestant {
  bool seasonal = false;
  std::string words;
};

/// Every kind of the registry on each sort of task that it suits, and in each space that it has.
std::vector<Contestant> contestants() {
  std::vector<Contestant> all{{false, "lstm recursive"}};
  for (const char* words : {"auto simulated", "lstm cells simulated"}) all.push_back({false, words});
  all.push_back({true, "auto simulated"});
  for (const bool seasonal : {false, true}) {
    for (const std::string& kind : kind_names(seasonal)) {
      all.push_back({seasonal, kind});
      if (kind != "auto" && reads_key({.kind = kind}, seasonal, false, "window"))
        all.push_back({seasonal, kind + " cells"});
    }
  }
  return all;
}

class EveryKind : public ::testing::TestWithParam<Contestant> {
 protected:
  void SetUp() override {
    settings.hindcast.train_until = seasonal ? "1918" : "1971";
    settings.forecast.members = 3;
    settings.forecast.quantiles = {0.05};
    settings.seasonal.polish = true;
  }

  /// Monthly stations, as the target of this sort of task.
  Task task_with(Series target) const {
    if (!seasonal) return task_of(std::move(target));
    Random random(7);
    const auto draw = [&](size_t, size_t) { return static_cast<float>(random.normal()); };
    Series predictor = stations(target.time.size() + 12, 2, {.months = 1}, draw);
    return {{"target", std::move(target), Season{4, 1}}, {{"index", std::move(predictor), Season{1, 1}}}};
  }

  /// Some contestants also get two runs of red noise at the places of the target and of its first predictor.
  Finished run(const Task& record, const Settings& chosen, int threads = 0) const {
    if (!GetParam().words.ends_with("simulated")) return testing::run(record, chosen, threads);
    Random random(11);
    const auto red_noise = [&](const Input& input) {
      Series series = noise({"simulated"}, input.series.space, 25, Random(random.bits()));
      for (size_t row = 1; row < series.time.size(); ++row)
        add_scaled(series.values.row(row), 0.5F, series.values.row(row - 1));
      return Input{"run", series};
    };
    std::vector<Task> runs(2);
    for (Task& each : runs) {
      each.target = red_noise(record.target);
      if (!record.predictors.empty()) each.predictors = {red_noise(record.predictors[0])};
    }
    return testing::run(with_simulations(record, runs), chosen, threads);
  }

  bool seasonal = GetParam().seasonal;
  Task task = seasonal ? awkward_seasons() : awkward_steps();
  Settings settings = hasty_settings_for(GetParam().words, seasonal ? 1 : 3);
};

TEST_P(EveryKind, LaterDataChangeNoBitOfAnEarlierForecast) {
  settings.hindcast.refit_every = seasonal ? 3 : 17;
  const Finished before = run(task, settings);
  for (const size_t last_kept : {size_t{0}, static_cast<size_t>(settings.hindcast.refit_every + 1)}) {
    Task changed = task;
    const TimeAxis& time = task.target.series.time;
    const Instant known = time.periods[time.rows_before(before.hindcasts[last_kept].init)].end;
    Random random(last_kept);
    for (Input* input : {&changed.target, &changed.predictors[0], &changed.predictors[1]}) {
      Series& series = input->series;
      for (size_t row = series.time.rows_known_at(known); row < series.time.size(); ++row)
        for (float& value : series.values.row(row))
          value = random.chance(0.1) ? missing_value : static_cast<float>(50 * random.normal());
    }
    const Finished after = run(changed, settings);
    for (size_t issue = 0; issue <= last_kept; ++issue)
      EXPECT_TRUE(same_bits(before.hindcasts[issue], after.hindcasts[issue])) << issue;
    if (settings.model.kind != "climatology") {
      EXPECT_FALSE(same_bits(before.hindcasts[last_kept + 1], after.hindcasts[last_kept + 1]));
    }
  }
}

TEST_P(EveryKind, GivesTheSameBitsOnAnyThreadsAndFromTheStoredModel) {
  const Finished one = run(task, settings, 1), two = run(task, settings, 2);
  EXPECT_TRUE(std::ranges::equal(one.hindcasts, two.hindcasts, same_bits));
  const Forecast& forecast = one.study.forecast.value();
  EXPECT_TRUE(same_bits(forecast, two.study.forecast.value()));
  for (size_t i = 0; i < forecast.field.mean.flat().size(); ++i) {
    ASSERT_LT(forecast.field.lower.flat()[i], forecast.field.mean.flat()[i]);
    ASSERT_GT(forecast.field.upper.flat()[i], forecast.field.mean.flat()[i]);
  }
  Task recent = task;
  if (const size_t rows = load_forecaster(one.study.model, one.settings)->rows_needed(); rows > 0) {
    Series& series = recent.target.series;
    series.values = Matrix<float>::copy_of(series.values.view().row_range(contract_rows - rows, rows));
    series.time = series.time.slice(contract_rows - rows, rows);
  }
  EXPECT_TRUE(same_bits(forecast, stored_forecasts(one.study.model, recent, one.settings).at(0)));
}

TEST_P(EveryKind, LearnsFromAnUpdate) {
  // After 22 years the climate is 3 warmer and twice as lively.
  Random random(4);
  const Task whole = task_with(stations(720, 4, {.months = 1}, [&](size_t row, size_t) {
    return static_cast<float>(row < 264 ? 20 + random.normal() : 23 + 2 * random.normal());
  }));
  Task early = whole;
  cut(early.target.series, 264);
  settings.hindcast.train_until = "";
  const Finished stale = run(early, settings), fresh = run(whole, settings);
  const Forecast before = stored_forecasts(stale.study.model, whole, stale.settings).at(0);
  const Forecast after = stored_forecasts(updated(stale, whole), whole, stale.settings).at(0),
                 &wanted = fresh.study.forecast.value();
  for (size_t station = 0; station < 4; ++station) {
    EXPECT_NEAR(before.reference.climatology(0, station), 20, 0.8);
    EXPECT_EQ(after.reference.climatology(0, station), wanted.reference.climatology(0, station));
    EXPECT_EQ(after.reference.upper_tercile(0, station), wanted.reference.upper_tercile(0, station));
    EXPECT_NEAR(after.field.mean(0, station), wanted.field.mean(0, station), 0.6);
    const auto width = [&](const Forecast& each) {
      return each.field.upper(0, station) - each.field.lower(0, station);
    };
    EXPECT_NEAR(width(after) / width(wanted), 1, 0.25);
  }
}

TEST_P(EveryKind, ForecastsAConstantAsItself) {
  settings.hindcast.train_until = "";
  const Task constant =
      task_with(stations(240, 2, {.months = 1}, [](size_t, size_t i) { return i == 0 ? 0.0F : -1.8F; }));
  const Estimate field = run(constant, settings).study.forecast.value().field;
  for (const Matrix<float>* part : {&field.mean, &field.lower, &field.upper}) {
    EXPECT_NEAR((*part)(part->rows() - 1, 0), 0, 1e-4);
    EXPECT_NEAR((*part)(part->rows() - 1, 1), -1.8, 1e-4);
  }
}

TEST_P(EveryKind, KeepsWithinTheBoundsThatTheRecordShows) {
  Random random(2);
  double state = 0;
  const Task ice = task_with(stations(480, 2, {.months = 1}, [&](size_t, size_t) {
    state = 0.8 * state + 0.3 * random.normal();
    return static_cast<float>(std::clamp(0.5 + state, 0.0, 1.0));
  }));
  settings.hindcast.train_until = "1984";
  settings.forecast.bounds = seasonal ? std::vector{0.0, 1.0} : std::vector<double>{};
  size_t at_bound = 0;
  for (const Forecast& forecast : run(ice, settings).hindcasts) {
    for (const Matrix<float>& part : {forecast.field.mean, forecast.field.lower, forecast.field.upper,
                                      forecast.quantiles[0], forecast.members[0]}) {
      for (const float value : part.flat()) ASSERT_TRUE(value >= 0 && value <= 1) << value;
      at_bound += std::ranges::count(part.flat(), 0.0F);
    }
  }
  EXPECT_GT(at_bound, 0);
}

TEST_P(EveryKind, ForecastsAfterYearsWithoutData) {
  Random random(6);
  const size_t scale = seasonal ? 2 : 1;
  const Task gappy = task_with(stations(scale * contract_rows, 3, {.months = 1}, [&](size_t row, size_t station) {
    const bool silent = (row > scale * 90 && row < scale * 250) || (station == 1 && row < scale * 255 && !seasonal) ||
                        (station == 2 && row > scale * 60);
    return silent ? missing_value : 10 + static_cast<float>(random.normal());
  }));
  settings.hindcast.train_until = seasonal ? "1994" : "1971";
  const Finished outcome = run(gappy, settings);
  for (const Forecast* forecast : {&outcome.hindcasts.front(), &outcome.study.forecast.value()}) {
    for (size_t station = 0, lead = forecast->leads() - 1; station < 3; ++station) {
      EXPECT_NEAR(forecast->field.mean(lead, station), 10, 4);
      EXPECT_GT(forecast->field.upper(lead, station) - forecast->field.lower(lead, station), 1);
    }
  }
}

TEST_P(EveryKind, ShowsNoSkillOnNoise) {
  settings.hindcast.train_until = "1979";
  settings.forecast.members = 0;
  double mean = 0;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Random random(seed);
    const auto draw = [&](size_t, size_t) { return static_cast<float>(100 + 10 * random.normal()); };
    const Finished outcome = run(task_with(stations(seasonal ? 960 : 480, 1, {.months = 1}, draw)), settings);
    EXPECT_FALSE(outcome.study.verification.skilful);
    mean += outcome.ratio() / 4;
  }
  EXPECT_GT(mean, 0.99);
  if (settings.model.kind == "auto") {
    EXPECT_LT(mean, 1.02);
  }
}

std::string name_of(const ::testing::TestParamInfo<Contestant>& info) {
  std::string name = (info.param.seasonal ? "seasons_" : "steps_") + info.param.words;
  std::ranges::replace_if(
      name, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Contract, EveryKind, ::testing::ValuesIn(contestants()), name_of);

}  // namespace
}  // namespace eofcast::testing
