// What a study learns from simulations, and from a stored model.
#include <complex>
#include <numbers>

#include "core/error.hpp"
#include "study/planted.hpp"
#include "support/expect.hpp"
#include "transform/simulations.hpp"

namespace eofcast::testing {
namespace {

std::vector<Task> runs_of(size_t count, const std::function<Task(std::uint64_t seed)>& make) {
  std::vector<Task> runs(count);
  for (size_t i = 0; i < count; ++i) runs[i] = make(100 + i);
  return runs;
}

Task observed_ocean(std::uint64_t seed) {
  Task task = task_of(SimulatedOcean::simulate({.rows = 10, .columns = 14, .steps = 480, .seed = seed}).series);
  task.indices.push_back({"box", task.target.series.space.locations_in({-5, 5, 190, 240})});
  return task;
}

/// On another grid and calendar, and in other units.
Task modelled_ocean(std::uint64_t seed) {
  Series series = SimulatedOcean::simulate({.rows = 12, .columns = 18, .steps = 1200, .seed = seed}).series;
  series.time = TimeAxis::regular({.year = 1}, {.months = 1}, series.time.size(), Calendar::day360);
  for (float& value : series.values.flat()) value = 32 + 1.8F * value;
  return task_of(std::move(series));
}

/// Twelve years to train on.
Settings short_record(const std::string& words) {
  Settings settings = settings_for(words, 6);
  settings.hindcast.train_until = "1961";
  settings.hindcast.every = 2;
  settings.model.modes = 8;
  settings.model.window = 4;
  if (words != "ridge" && words != "ridge cells") {
    settings.model.units = 12;
    settings.model.members = 1;
    settings.model.epochs = 3;
    settings.model.epoch_cases = 2000;
  }
  return settings;
}

double box_rmse(const Finished& outcome) {
  return outcome.study.verification.score(outcome.study.verification.model, "box", 0, "rmse");
}

/// Two stations that swing with a period, and take kicks.
Task pendulum(size_t rows, const std::function<double(size_t)>& period, std::uint64_t seed) {
  Random random(seed);
  std::complex<double> state;
  return task_of(stations(rows, 2, {.months = 1}, [&](size_t row, size_t station) {
    if (station == 0)
      state = state * std::polar(0.95, 2 * std::numbers::pi / period(row)) +
              0.3 * std::complex(random.normal(), random.normal());
    return static_cast<float>(station == 0 ? state.real() : state.imag());
  }));
}

/// Each value follows the size of the one before, times `bend`, which no linear model can tell.
Task folding(size_t rows, double bend, std::uint64_t seed) {
  Random random(seed);
  double state = 0;
  return task_of(stations(rows, 1, {.months = 1}, [&](size_t, size_t) {
    state = bend * (1 - 1.6 * std::min(std::abs(state), 1.5)) + 0.2 * random.normal();
    return static_cast<float>(state);
  }));
}

TEST(Simulations, LiftAShortRecordInTheFieldAndInTheIndex) {
  const Task record = observed_ocean(1), task = with_simulations(record, runs_of(10, modelled_ocean));
  const Finished alone = run(record, short_record("auto")), taught = run(task, short_record("auto"));
  EXPECT_LT(taught.score("rmse"), 0.985 * alone.score("rmse"));
  EXPECT_LT(box_rmse(taught), 0.96 * box_rmse(alone));
  EXPECT_LT(box_rmse(taught), 1.02 * box_rmse(run(task, short_record("mlp"))));
  EXPECT_NEAR(taught.score("coverage_80"), 0.8, 0.07);
  EXPECT_TRUE(mentions(taught.study.notes, "10 runs of 5 models, 1000 years in all"));
  EXPECT_TRUE(mentions(taught.study.notes, "lower for box"));
  EXPECT_EQ(taught.study.exhibits.front().title, "What the simulations added");
}

TEST(Simulations, TeachInCellSpaceToo) {
  const Task record = observed_ocean(1), task = with_simulations(record, runs_of(5, modelled_ocean));
  const Finished taught = run(task, short_record("ridge cells"));
  EXPECT_TRUE(mentions({taught.study.exhibits.at(1).caption}, "a regression in cell space"));
  EXPECT_LT(taught.score("rmse"), taught.score("rmse", "persistence"));
  EXPECT_LT(taught.score("rmse"), 1.01 * run(record, short_record("ridge cells")).score("rmse"));
}

TEST(Simulations, OfNoiseDoNoHarm) {
  const Task record = observed_ocean(2);
  const auto static_noise = [&](std::uint64_t seed) {
    return task_of(noise({"sst"}, record.target.series.space, 100, Random(seed)));
  };
  const Finished alone = run(record, short_record("auto"));
  const Finished taught = run(with_simulations(record, runs_of(5, static_noise)), short_record("auto"));
  EXPECT_NEAR(taught.score("rmse") / alone.score("rmse"), 1, 0.01);
  EXPECT_LT(run(with_simulations(record, runs_of(5, static_noise)), short_record("ridge")).score("rmse"),
            1.01 * run(record, short_record("ridge")).score("rmse"));
}

TEST(Simulations, ThatAgreeWithEachOtherButNotWithTheRecordDoNoHarm) {
  const auto backward = [](std::uint64_t seed) {
    return pendulum(
        1200, [](size_t) { return -17; }, seed);
  };
  const std::vector<Task> runs = runs_of(5, backward);
  double ratio = 0;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Task record = pendulum(
        480, [](size_t) { return 30; }, seed);
    ratio += run(with_simulations(record, runs), short_record("auto")).score("rmse") /
             run(record, short_record("auto")).score("rmse") / 3;
  }
  EXPECT_LT(ratio, 1.01);
}

TEST(Simulations, TeachANetworkWhatNoRegressionCanLearn) {
  Settings settings = settings_for("mlp", 1), linear = settings_for("ridge", 1);
  settings.hindcast.train_until = linear.hindcast.train_until = "1957";
  settings.transform.baseline_years = linear.transform.baseline_years = 0;
  settings.model.members = 1;
  const Task task =
      with_simulations(folding(480, 1, 1), runs_of(5, [](std::uint64_t seed) { return folding(1200, 1, seed); }));
  EXPECT_LT(run(task, settings).score("rmse"), 0.75 * run(task, linear).score("rmse"));
}

TEST(Simulations, ThatLackAPredictorLeaveItToTheRecord) {
  std::vector<Task> runs = runs_of(5, [](std::uint64_t seed) { return planted_task({.years = 100, .seed = seed}); });
  for (Task& each : runs) each.predictors.clear();
  EXPECT_LT(run(with_simulations(planted_task({.years = 60}), runs), quick("ridge")).ratio(), 0.75);
}

TEST(Simulations, GiveASeasonalTaskTheCasesThatItLacks) {
  const std::vector<Task> runs =
      runs_of(10, [](std::uint64_t seed) { return planted_task({.years = 150, .noise = 20, .seed = seed}); });
  Settings settings = quick("auto");
  settings.model.members = 1;
  settings.model.epochs = 3;
  settings.hindcast.train_until = "1915";
  double ratio = 0;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Task record = planted_task({.years = 100, .noise = 20, .seed = seed});
    ratio += run(with_simulations(record, runs), settings).score("rmse") / run(record, settings).score("rmse") / 3;
  }
  EXPECT_LT(ratio, 0.93);
}

Task starting_from(Task task, const Finished& earlier) {
  auto simulations = std::make_shared<Simulations>(*with_simulations(task, {}).simulations);
  simulations->learnt = learnt_from_simulations(earlier.study.model);
  task.simulations = std::move(simulations);
  return task;
}

TEST(StartFrom, GivesWhatTheFilesWouldAndNothingOfTheEarlierRecord) {
  const std::vector<Task> runs = runs_of(5, modelled_ocean);
  const Task record = observed_ocean(1);
  const Finished from_files = run(with_simulations(record, runs), short_record("mlp"));
  const Finished of_another_record = run(with_simulations(observed_ocean(2), runs), short_record("mlp"));
  const Finished taken_up = run(starting_from(record, of_another_record), short_record("mlp"));
  EXPECT_TRUE(std::ranges::equal(from_files.hindcasts, taken_up.hindcasts, same_bits));
}

TEST(StartFrom, ServesAPartOfTheRegionOnAnotherGrid) {
  const Finished earlier = run(with_simulations(observed_ocean(1), runs_of(10, modelled_ocean)), short_record("ridge"));
  Series series = SimulatedOcean::simulate({.rows = 14, .columns = 20, .steps = 480, .seed = 3}).series;
  const std::vector<size_t> tropics = series.space.locations_in({-15, 15, 140, 260});
  Series part{series.variable, series.time, series.space.subset(tropics), {series.time.size(), tropics.size()}};
  for (size_t row = 0; row < part.time.size(); ++row)
    for (size_t i = 0; i < tropics.size(); ++i) part.values(row, i) = series.values(row, tropics[i]);
  const Task record = task_of(part);
  EXPECT_LT(run(starting_from(record, earlier), short_record("ridge")).score("rmse"),
            0.97 * run(record, short_record("ridge")).score("rmse"));

  Settings longer = short_record("ridge");
  longer.forecast.leads = 7;
  EXPECT_THROW(run(starting_from(record, earlier), longer), DataError);
  EXPECT_THROW(run(starting_from(folding(480, 1, 1), earlier), short_record("ridge")), DataError);
}

/// Over the issues from a row on.
double stored_rmse(const Archive& model, const Task& task, const Settings& settings, size_t first) {
  const Series& series = task.target.series;
  const size_t leads = *settings.forecast.leads, end = series.time.size() - leads;
  double squares = 0, count = 0;
  for (size_t row = first; const Forecast& forecast : stored_forecasts(
                               model, task, settings, Period{series.time.stamps[first], series.time.stamps[end]})) {
    for (size_t i = 0; i < forecast.field.mean.flat().size(); ++i, ++count)
      squares += std::pow(forecast.field.mean.flat()[i] - series.values.row(row + 1).data()[i], 2);
    ++row;
  }
  return std::sqrt(squares / count);
}

class AfterAChangeOfRegime : public ::testing::TestWithParam<std::string> {};

TEST_P(AfterAChangeOfRegime, AnUpdateGainsFromTheWholeRecordAndFromTheNewerPartAlone) {
  constexpr size_t change = 360, known = 720;
  const Task whole = pendulum(
      1080, [](size_t row) { return row < change ? 40 : 16; }, 1);
  Task early = whole, so_far = whole;
  cut(early.target.series, change);
  cut(so_far.target.series, known);
  Task newer = so_far;
  newer.target.series.time = so_far.target.series.time.slice(change, known - change);
  newer.target.series.values =
      Matrix<float>::copy_of(whole.target.series.values.view().row_range(change, known - change));
  if (GetParam().ends_with("simulated"))
    early = with_simulations(early, runs_of(5, [](std::uint64_t seed) {
                               return pendulum(
                                   600, [](size_t) { return 40; }, seed);
                             }));
  Settings settings = settings_for(GetParam(), 4);
  settings.model.members = 1;
  const Finished stale = run(early, settings);
  const double before = stored_rmse(stale.study.model, whole, stale.settings, known);
  EXPECT_LT(stored_rmse(updated(stale, so_far), whole, stale.settings, known), 0.87 * before);
  // From the newer part alone, a blend keeps its linear parts, and here they have nearly all the weight.
  EXPECT_LT(stored_rmse(updated(stale, newer), whole, stale.settings, known),
            (GetParam() == "auto" ? 1.01 : 0.8) * before);
}

INSTANTIATE_TEST_SUITE_P(Update, AfterAChangeOfRegime,
                         ::testing::Values("lstm", "mlp simulated", "auto", "auto simulated"), [](const auto& given) {
                           std::string name = given.param;
                           std::ranges::replace(name, ' ', '_');
                           return name;
                         });

}  // namespace
}  // namespace eofcast::testing
