#include <gtest/gtest.h>

#include <algorithm>
#include <future>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "search/fixtures.hpp"
#include "study/search/fingerprint.hpp"
#include "study/search/journal_line.hpp"
#include "study/search/setup.hpp"
#include "support/expect.hpp"

namespace eofcast::search {
namespace {

using namespace eofcast::testing;

struct Listener final : Monitor {
  void say(const std::string& text) override { said += text + "\n"; }
  bool cancelled() override { return stop(); }

  std::string said;
  std::function<bool()> stop = [] { return false; };
};

struct Outcome {
  Winner winner;
  std::vector<std::string> lines;
  std::map<Trial, Result> results;
  std::uint64_t steps = 0;
  std::string said;

  Genome genome() const { return Genome::of(winner.model); }
};

Outcome searched(const Task& task, const Settings& given, std::vector<std::string> lines = {}, Ranks* ranks = nullptr) {
  const Settings settings = complete(given, task);
  MemoryJournal journal;
  journal.held = std::move(lines);
  Listener monitor;
  Outcome outcome{search_model(task, settings, {.journal = &journal, .ranks = ranks}, monitor)};
  outcome.lines = journal.held;
  const std::string print = fingerprint(task, trial_settings(task, settings, monitor));
  for (const std::string& line : journal.held)
    if (const auto finished = read_line(line, print)) outcome.results[finished->trial] = finished->result;
  outcome.steps = monitor.training_steps();
  outcome.said = monitor.said;
  return outcome;
}

void expect_same(const Outcome& one, const Outcome& other) {
  EXPECT_EQ(one.genome(), other.genome());
  EXPECT_EQ(one.results, other.results);
  EXPECT_EQ(one.winner.notes, other.winner.notes);
  EXPECT_EQ(one.winner.work, other.winner.work);
}

std::future<void> follower(const Task& task, const Settings& settings, Ranks& ranks) {
  return std::async(std::launch::async, [&task, &ranks, completed = complete(settings, task)] {
    Monitor monitor;
    serve_search(task, completed, ranks, monitor);
  });
}

class EachPreset : public ::testing::TestWithParam<const char*> {
 protected:
  Task task = small_ocean();
  Settings settings = small_search(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Search, EachPreset, ::testing::Values("halving", "published"));

TEST_P(EachPreset, GivesTheSameBitsOnAnyThreadsAndAfterResuming) {
  const Outcome whole = searched(task, settings);
  EXPECT_EQ(whole.lines.size(), whole.results.size()) << "a trial was run twice";
  EXPECT_NE(whole.said.find("expected time"), std::string::npos);
  with_threads(1, [&] { expect_same(whole, searched(task, settings)); });

  std::vector<std::string> some(whole.lines.begin(), whole.lines.begin() + 9);
  some[3].resize(40);
  const Outcome resumed = searched(task, settings, some);
  expect_same(whole, resumed);
  EXPECT_EQ(resumed.lines.size(), whole.lines.size() + 1);
  const Outcome replayed = searched(task, settings, whole.lines);
  expect_same(whole, replayed);
  EXPECT_EQ(replayed.steps, 0U);
}

TEST_P(EachPreset, SeesNothingAfterTheTrainingPeriod) {
  task.predictors = {task.target};
  const Outcome before = searched(task, settings);
  for (Series* series : {&task.target.series, &task.predictors[0].series})
    for (size_t row = trained_rows; row < series->time.size(); ++row) std::ranges::fill(series->values.row(row), 1e3F);
  expect_same(before, searched(task, settings));
}

TEST_P(EachPreset, ACandidateThatDivergesLoses) {
  settings.model.clip = settings.model.patience = 0;
  settings.model.epochs = 24;
  settings.model.kind = "mlp";
  settings.search.generations = 1;
  settings.search.population = 12;
  settings.search.activation = {"leaky-relu"};
  settings.search.optimiser = {"sgd"};
  settings.search.learning_rate = {0.1, 10};
  if (!settings.search.published()) {
    settings.search.epochs = {72};
    settings.search.anneal = settings.search.after_regression = false;
  }
  const Outcome outcome = searched(task, settings);
  EXPECT_TRUE(std::ranges::any_of(outcome.results, [](const auto& entry) { return std::isinf(entry.second.error); }));
  for (size_t fold = 0; fold < 3; ++fold)
    EXPECT_TRUE(std::isfinite(outcome.results.at({outcome.genome(), fold}).error));

  settings.search.learning_rate = {10};
  EXPECT_TRUE(fails_with<Error>("lower search.learning_rate", [&] { searched(task, settings); }));
}

TEST_P(EachPreset, KeepsToItsBudgetAndShowsItsCourse) {
  const double short_work = searched(task, settings).winner.work;
  settings.search.generations.reset();
  settings.search.budget = 3 * short_work / 1e12;
  const Winner winner = searched(task, settings).winner;
  EXPECT_GT(winner.work, short_work);
  EXPECT_LE(winner.work, 3 * short_work);
  const auto& generations = std::get<BoxPlot>(winner.exhibits.at(0).content).groups;
  EXPECT_GT(generations.size(), 3U);
  EXPECT_EQ(generations.front().size(), 6U);
  EXPECT_EQ(std::get<std::string>(std::get<Table>(winner.exhibits.at(1).content).rows.at(0).at(1)), "lstm");
}

TEST_P(EachPreset, DataThatNeverVaryNeedNoSearch) {
  std::ranges::fill(task.target.series.values.flat(), 0.0F);
  EXPECT_NE(searched(task, settings).said.find("do not vary"), std::string::npos);
}

TEST(Search, WorksForEveryKindInBothSpaces) {
  const Task task = small_ocean();
  for (const char* kind : {"lstm", "rnn", "tcn", "mlp"}) {
    for (const std::string space : {"modes", "cells"}) {
      Settings settings = small_search();
      settings.model = {.kind = kind, .space = space, .epochs = 2, .epoch_cases = 200, .members = 1};
      settings.search.generations = 1;
      settings.search.window = {2, 4};
      if (space == "modes") settings.search.modes = {1, 4};
      Monitor monitor;
      const Study study = run_study(task, complete(settings, task), {.refit = false}, monitor);
      EXPECT_EQ(study.exhibits.at(1).title, "Winning network");
      EXPECT_LT(study.verification.score(kind, "all", 0, "rmse"),
                study.verification.score("climatology", "all", 0, "rmse"))
          << kind << " in " << space;
    }
  }
}

TEST(Search, FitnessIsInPhysicalUnits) {
  Task task = small_ocean();
  Settings settings = small_search();
  settings.search.generations = 1;
  const Outcome in_degrees = searched(task, settings);
  for (float& value : task.target.series.values.flat()) value *= 8;
  for (const auto& [trial, result] : searched(task, settings).results)
    EXPECT_NEAR(result.error / in_degrees.results.at(trial).error, 64, 0.1);
}

TEST(Search, MostCandidatesAreDroppedAfterTheirFirstFold) {
  Settings settings = small_search();
  settings.search.population = 12;
  std::array<size_t, 3> trials{};
  for (const auto& [trial, result] : searched(small_ocean(), settings).results)
    trials.at(trial.fold) += trial.repeat == 0 ? 1 : 0;
  EXPECT_EQ(trials[0], 36U);
  EXPECT_LT(trials[1], 27U);
  EXPECT_LT(trials[2], trials[1]);
}

TEST(Search, StaleTrialsAreNeverUsed) {
  const Task task = small_ocean();
  const Settings settings = small_search();
  const std::string print = fingerprint(task, complete(settings, task));
  const auto changes_print = [&](const std::function<void(Task&, Settings&)>& change) {
    Task other_task = task;
    Settings other = settings;
    change(other_task, other);
    return fingerprint(other_task, complete(other, other_task)) != print;
  };
  EXPECT_TRUE(changes_print([](Task& data, Settings&) { data.target.series.values(trained_rows - 1, 0) += 1e-4F; }));
  EXPECT_TRUE(changes_print([](Task& data, Settings&) { data.predictors = {data.target}; }));
  EXPECT_TRUE(changes_print([](Task&, Settings& recipe) { recipe.seed = 2; }));
  EXPECT_TRUE(changes_print([](Task&, Settings& recipe) { recipe.forecast.leads = 3; }));
  EXPECT_TRUE(changes_print([](Task&, Settings& recipe) { recipe.transform.baseline_years = 5; }));
  EXPECT_TRUE(changes_print([](Task&, Settings& recipe) { recipe.model.batch = 7; }));
  EXPECT_TRUE(changes_print([](Task&, Settings& recipe) { recipe.search.epochs = {7}; }));
  EXPECT_TRUE(changes_print([](Task&, Settings& recipe) { recipe.search.folds = 2; }));
  EXPECT_TRUE(changes_print([](Task&, Settings& recipe) { recipe.search.gap = 0; }));
  EXPECT_FALSE(changes_print([](Task&, Settings& recipe) { recipe.search.generations = 9; }));
  Settings started = complete(settings, task);
  started.model.start_from = "elsewhere.nc";
  EXPECT_EQ(fingerprint(task, started), print);
}

TEST(Search, AsksForNoMoreModesThanTheDataHave) {
  // A wave that travels has two.
  Matrix<float> values(400, 30);
  for (size_t row = 0; row < values.rows(); ++row)
    for (size_t point = 0; point < values.columns(); ++point) values(row, point) = std::sin(0.3 * row + 0.1 * point);
  const Task task{.target = {.series = {.time = TimeAxis::of_trajectories({400}),
                                        .space = Space::of_points({30}),
                                        .values = std::move(values)}}};
  Monitor monitor;
  const Settings own = trial_settings(task, complete({.search = {.method = "genetic"}}, task), monitor);
  EXPECT_EQ(own.model.modes, 2);
  EXPECT_EQ(own.search.modes.back(), 2);
}

TEST(Search, MinutesAreConvertedToWorkOnce) {
  const Task task = small_ocean();
  Settings settings = small_search();
  settings.search.minutes = 0.01;
  settings.search.generations = 2;
  const Outcome first = searched(task, settings);
  const std::string print = fingerprint(task, complete(settings, task));
  EXPECT_GT(read_budget_line(first.lines.at(0), print).value_or(TimedBudget{}).work, 0);
  // On a machine so slow that the minutes buy only the starting model, and then on this one.
  const Outcome resumed = searched(task, settings, {write_budget_line({0.01, 1}, print)});
  EXPECT_EQ(resumed.results.size(), 3U);
  EXPECT_EQ(resumed.lines.size(), 4U);
}

TEST(Search, UnderAutoTheWinnerJoinsTheBlendAndStaysThere) {
  const Task task = small_ocean();
  Settings settings = small_search();
  settings.model.kind = "auto";
  settings.search.generations = 1;
  settings.search.kind = {"rnn"};
  settings = complete(settings, task);
  Monitor monitor;
  const Study study = run_study(task, settings, {}, monitor);
  const Table& parts = std::get<Table>(std::ranges::find(study.exhibits, "What was blended", &Exhibit::title)->content);
  const auto winner =
      std::ranges::find_if(parts.rows, [](const auto& row) { return row[0] == Table::Cell("searched network"); });
  ASSERT_NE(winner, parts.rows.end());
  EXPECT_NE(std::get<std::string>((*winner)[1]).find("RNN"), std::string::npos);
  EXPECT_GT(parts.rows.size(), 5U);
  const Archive updated = load_forecaster(study.model, settings)->updated(task, monitor);
  EXPECT_EQ(updated.get<std::string>(winner_entry), study.model.get<std::string>(winner_entry));
}

TEST(Ranks, ShareTheTrialsOfOneSearchAfterAnother) {
  const Task task = small_ocean();
  MemoryRanks::Post post(3);
  MemoryRanks leader(post, 0), second(post, 1), third(post, 2);
  for (const char* preset : {"halving", "published"}) {
    Settings settings = small_search(preset);
    settings.model.epochs = 16;
    const Outcome alone = searched(task, settings);
    // The second time the journal holds everything, and the search may end before a follower is ready.
    for (const std::vector<std::string>& lines : {{}, alone.lines}) {
      std::future<void> one = follower(task, settings, second), other = follower(task, settings, third);
      with_threads(1, [&] { expect_same(alone, searched(task, settings, lines, &leader)); });
      one.get();
      other.get();
      for (const auto& box : post.boxes) EXPECT_TRUE(box.empty());
    }
  }
  EXPECT_TRUE(std::ranges::any_of(leader.sent, [](const std::string& text) { return text.starts_with("trial"); }));
}

TEST(Ranks, NoneHangsWhenTheLeaderIsInterrupted) {
  const Task task = small_ocean();
  Settings settings = small_search("published");
  settings.search.epochs = {1'000'000};
  MemoryRanks::Post post(2);
  MemoryRanks leader(post, 0), second(post, 1);
  std::future<void> served = follower(task, settings, second);
  Listener monitor;
  monitor.stop = [&] {
    const std::lock_guard lock(post.mutex);
    return !leader.sent.empty();
  };
  EXPECT_THROW(search_model(task, complete(settings, task), {.ranks = &leader}, monitor), Cancelled);
  served.get();
}

TEST(Ranks, OneWithOtherDataOrAFailureIsNamed) {
  const Task task = small_ocean();
  Settings settings = small_search();
  settings.hindcast.train_until = task.target.series.time.label(trained_rows - 1);
  const auto fails_beside = [&](const Task& theirs, const char* fragment) {
    MemoryRanks::Post post(2);
    MemoryRanks leader(post, 0), second(post, 1);
    const std::future<void> served = follower(theirs, settings, second);
    return fails_with<Error>(fragment, [&] { searched(task, settings, {}, &leader); });
  };
  Task other = task;
  other.target.series.values(0, 0) += 1;
  EXPECT_TRUE(fails_beside(other, "rank 1 has another recipe, data or version"));
  for (size_t row = 100; row < trained_rows; ++row)
    std::ranges::fill(other.target.series.values.row(row), missing_value);
  EXPECT_TRUE(fails_beside(other, "rank 1 failed: a search is judged on"));
}

}  // namespace
}  // namespace eofcast::search
