// Runs searches on a table, and scores networks on rows that no search sees. See search.py.
//
// Usage: bench_search TABLE.f32 COLUMNS weekly|snapshots LEADS SEED BUDGET
// It prints the ranges and the starting genomes as JSON, and then answers each line of its input with one of its own:
//   search METHOD       the work spent, and the winning genome
//   trial FOLD GENOME   the work spent, and the mean squared error
//   plan FOLD GENOME    the work that the trial would take at most
//   score GENOME        the RMSE on the last fifth of the rows, of a fit to the others

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "core/parallel.hpp"
#include "study/plan.hpp"
#include "study/search/genes.hpp"
#include "study/search/held_out.hpp"
#include "study/search/judge.hpp"
#include "study/search/search.hpp"
#include "study/search/setup.hpp"
#include "study/search/strategy.hpp"

namespace {

using namespace eofcast;

Task read_task(const std::string& path, size_t columns, bool weekly) {
  Matrix<float> values(std::filesystem::file_size(path) / (columns * sizeof(float)), columns);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.flat().size_bytes()));
  const Space points = Space::of_points({columns});
  const TimeAxis time = weekly ? TimeAxis::regular({1981, 10, 22}, {.seconds = 7 * seconds_per_day}, values.rows())
                               : TimeAxis::of_trajectories({values.rows()});
  return {.target = {.series = {.time = time,
                                .space = weekly ? Space::of_stations(points.names) : points,
                                .values = std::move(values)}}};
}

/// The yardstick: fit the model to the training period as a study would, and forecast the later rows.
double later_rmse(const Task& task, const Settings& settings, const ModelSettings& model, Monitor& monitor) {
  constexpr size_t most_issues = 400;
  const TaskShape shape = shape_of(task, settings);
  const size_t rows = task.target.series.time.size();
  const Frame frame = Frame::fit(task, {shape.training_rows}, settings.transform);
  const Learner learner = portfolio(model, {}, shape).front();
  const Random random = Random(settings.seed).fork(shape.training_rows);
  const ModelPointer fitted =
      learner.kind->fit(learner, TrainingSet(frame, task, {{shape.training_rows}, shape.leads, random}, monitor));
  const search::HeldOut later(frame, task,
                              {shape.training_rows - 1, rows - shape.leads, most_issues, shape.leads, rows});
  return std::sqrt(later.errors(*fitted, monitor).mean_square);
}

/// Spares the benchmark the trials that its searches have in common. Each is still charged for them.
class RememberingJudge final : public search::Judge {
 public:
  explicit RememberingJudge(std::unique_ptr<Judge> judge) : judge_(std::move(judge)) {}

  size_t folds() const override { return judge_->folds(); }
  search::Result run(const search::Trial& trial, Monitor& monitor) const override {
    if (!results_.contains(trial)) results_[trial] = judge_->run(trial, monitor);
    return results_[trial];
  }
  double planned_work(const search::Trial& trial) const override { return judge_->planned_work(trial); }
  size_t parameter_count(const search::Genome& genome) const override { return judge_->parameter_count(genome); }
  double speed() const override { return judge_->speed(); }

 private:
  std::unique_ptr<Judge> judge_;
  /// The benchmark has one thread.
  mutable std::map<search::Trial, search::Result> results_;
};

void print_space(const Settings& own, const std::vector<search::Genome>& genomes) {
  SearchSettings ranges = own.search;
  std::vector<std::string> entries, starts;
  for (const Key& key : ranges.keys()) {
    const auto add = [&]<class T>(const T* value) {
      if constexpr (requires { value->front(); } && !std::is_same_v<T, std::string>)
        entries.push_back(fmt::format("\"{}\": {}", key.name, *value));
    };
    std::visit(add, key.slot);
  }
  for (const search::Genome& genome : genomes) starts.push_back(search::genome_text(genome));
  fmt::print("{{{}, \"starts\": [{}]}}\n", fmt::join(entries, ", "), fmt::join(starts, ", "));
}

void serve(const Task& task, const Settings& settings) {
  Monitor monitor;
  Settings own = search::trial_settings(task, settings, monitor);
  const RememberingJudge judge(search::blocked_judge(task, own, monitor));
  const std::vector<search::Genome> starts = search::starting_genomes(own, shape_of(task, settings), {});
  const auto read_genome = [&] {
    std::string text;
    std::getline(std::cin, text);
    return search::within_ranges(search::genome_from_text(text), own.search, own.model);
  };
  print_space(own, starts);
  for (std::string verb; std::fflush(stdout) == 0 && std::cin >> verb;) {
    if (size_t fold = 0; verb == "search" && std::cin >> own.search.method) {
      search::Followers nobody(nullptr, "");
      search::Trials trials(judge, "", nullptr, nobody, monitor);
      const search::Genome winner = search::halving_search(own, starts, trials).winner.value();
      fmt::print("{} {}\n", trials.work(), search::genome_text(winner));
    } else if (verb == "score") {
      fmt::print("{}\n", later_rmse(task, settings, read_genome().applied_to(own.model), monitor));
    } else if (std::cin >> fold; verb == "plan") {
      fmt::print("{}\n", judge.planned_work({read_genome(), fold}));
    } else {
      Monitor fresh;
      const search::Result result = judge.run({read_genome(), fold}, fresh);
      fmt::print("{} {}\n", result.work, result.error);
    }
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 7)
    throw std::invalid_argument("usage: bench_search TABLE.f32 COLUMNS weekly|snapshots LEADS SEED BUDGET");
  const bool weekly = arguments[3] == std::string("weekly");
  const Task task = read_task(arguments[1], std::stoul(arguments[2]), weekly);
  const Settings settings{.forecast = {.leads = std::stoi(arguments[4])},
                          .model = {.kind = weekly ? "lstm" : "auto", .members = 1},
                          .search = {.method = "genetic", .budget = std::stod(arguments[6])},
                          .seed = std::stoul(arguments[5])};
  with_threads(1, [&] { serve(task, complete(settings, task)); });
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
