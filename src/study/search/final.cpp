#include "study/search/final.hpp"

#include <algorithm>
#include <numeric>

namespace eofcast::search {
namespace {

constexpr size_t finalists = 2, most_repeats = 2;

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Short trials favour networks that learn quickly over those that learn most. So the starting network stays in the
/// race, unless it is far behind.
std::vector<size_t> long_distance_field(const Standings& standings) {
  std::vector<size_t> field = standings.finishers(finalists);
  if (field.size() > 1 && field.front() != 0 &&
      std::ranges::count(standings.contenders(standings.candidates().size()), 0) > 0)
    field.back() = 0;
  return field;
}

void train_leaders_on(const Standings& standings, int most_epochs, double work, Trials& trials, Course& course) {
  const std::vector<Candidate>& candidates = standings.candidates();
  const size_t last = trials.judge().folds() - 1;
  std::vector<Trial> longer;
  for (const size_t index : long_distance_field(standings)) {
    Trial trial{candidates[index].genome, last};
    int& epochs = trial.genome.epochs = most_epochs;
    while (epochs > 1 && trials.judge().planned_work(trial) > work / finalists) epochs -= 1 + epochs / 20;
    if (epochs > candidates[index].genome.epochs) longer.push_back(trial);
  }
  const auto consider = [&](const Genome& genome, double error) {
    if (!(std::sqrt(error) < course.error)) return;
    course.winner = genome;
    course.error = std::sqrt(error);
  };
  for (const size_t index : standings.finishers(candidates.size()))
    consider(candidates[index].genome, candidates[index].errors[last]);
  const std::vector<Result> results = trials.run(longer);
  for (size_t i = 0; i < longer.size(); ++i) consider(longer[i].genome, results[i].error);
  course.starting_error = std::sqrt(candidates.front().errors[last]);
}

/// Whether errors are lower than others on the same trials by more than a standard error.
bool beats(const std::vector<double>& errors, const std::vector<double>& others) {
  if (!std::isfinite(mean_of(others))) return std::isfinite(mean_of(errors));
  std::vector<double> gains(errors.size());
  for (size_t i = 0; i < gains.size(); ++i) gains[i] = log_error(others[i]) - log_error(errors[i]);
  const double mean = mean_of(gains), count = static_cast<double>(gains.size());
  double squares = 0;
  for (const double gain : gains) squares += (gain - mean) * (gain - mean);
  return mean > std::sqrt(squares / (count * std::max(count - 1, 1.0)));
}

void replay_leaders(const Standings& standings, double work, Trials& trials, Course& course) {
  std::vector<size_t> field = standings.finishers(finalists);
  std::erase(field, 0);
  field.insert(field.begin(), 0);
  const auto each_trial = [&](size_t repeat) {
    std::vector<Trial> round;
    for (const size_t index : field)
      for (size_t fold = 0; fold < trials.judge().folds(); ++fold)
        round.push_back({standings.candidates()[index].genome, fold, repeat});
    return round;
  };
  const double end = trials.work() + work;
  const auto affordable = [&] {
    double planned = trials.work();
    for (const Trial& trial : each_trial(1)) planned += trials.judge().planned_work(trial);
    return planned <= end;
  };
  while (field.size() > 2 && !affordable()) field.pop_back();
  std::vector<std::vector<double>> errors(field.size());
  for (size_t repeat = 1; repeat <= most_repeats && field.size() > 1 && affordable(); ++repeat) {
    for (size_t i = 0; const Result& result : trials.run(each_trial(repeat)))
      errors[i++ / trials.judge().folds()].push_back(result.error);
  }
  // With no work left for a repeat, the trials so far must do.
  if (errors.front().empty())
    for (size_t i = 0; i < field.size(); ++i) errors[i] = standings.candidates()[field[i]].errors;
  size_t best = 0;
  for (size_t i = 1; i < field.size(); ++i)
    if (beats(errors[i], errors.front()) && mean_of(errors[i]) < mean_of(errors[best])) best = i;
  course.starting_error = std::sqrt(mean_of(errors.front()));
  course.error = std::sqrt(mean_of(errors[best]));
  if (std::isfinite(course.error)) course.winner = standings.candidates()[field[best]].genome;
}

}  // namespace

void hold_final(const Standings& standings, const SearchSettings& search, double work, Trials& trials, Course& course) {
  if (standings.still_gaining() == nullptr) return replay_leaders(standings, work, trials, course);
  train_leaders_on(standings, search.epochs.size() > 1 ? search.epochs.back() : 1, work, trials, course);
}

}  // namespace eofcast::search
