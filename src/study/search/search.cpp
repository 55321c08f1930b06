#include "study/search/search.hpp"

#include "core/error.hpp"
#include "study/plan.hpp"
#include "study/search/account.hpp"
#include "study/search/fingerprint.hpp"
#include "study/search/setup.hpp"

namespace eofcast {
namespace {

std::unique_ptr<search::Judge> judge_for(const Task& task, const Settings& settings, Monitor& monitor) {
  return (settings.search.published() ? search::published_judge : search::blocked_judge)(task, settings, monitor);
}

std::vector<search::FormerTrial> former_trials(Journal* journal, const ModelSettings& model) {
  std::vector<search::FormerTrial> former;
  for (const std::string& line : journal != nullptr ? journal->lines() : std::vector<std::string>())
    if (auto trial = search::read_former_line(line, search::Genome::of(model))) former.push_back(std::move(*trial));
  return former;
}

Winner find_winner(const Task& task, Settings settings, search::Trials& trials, Journal* journal) {
  if (trials.judge().folds() == 0)
    return {.model = settings.model, .notes = {"No search was made, since the data it would learn from do not vary."}};
  if (const std::optional<double> minutes = settings.search.minutes)
    settings.search.budget = trials.work_in(*minutes) / 1e12;
  const std::vector<search::FormerTrial> former = former_trials(journal, settings.model);
  const std::vector<search::Genome> starts = search::starting_genomes(settings, shape_of(task, settings), former);
  const search::Course course =
      (settings.search.published() ? search::published_search : search::halving_search)(settings, starts, trials);
  if (!course.winner && course.diverged == course.candidates)
    throw Error("all {} candidates of the search diverged; lower search.learning_rate", course.candidates);
  if (!course.winner)
    throw Error("no candidate got through every fold without diverging; lower search.learning_rate, or search longer");
  return search::account_of(course, trials, former, settings, task.target.series.variable.units);
}

}  // namespace

Winner search_model(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor) {
  const Settings own = search::trial_settings(task, settings, monitor);
  const std::string fingerprint = search::fingerprint(task, own);
  search::Followers followers(options.ranks, fingerprint);
  monitor.stage("Preparing the search", 1);
  const std::unique_ptr<search::Judge> judge = judge_for(task, own, monitor);
  search::Trials trials(*judge, fingerprint, options.journal, followers, monitor);
  Winner winner = find_winner(task, own, trials, options.journal);
  followers.dismiss(monitor);
  for (const std::string& note : winner.notes) monitor.say(note);
  return winner;
}

void serve_search(const Task& task, const Settings& settings, Ranks& ranks, Monitor& monitor) {
  const Settings own = search::trial_settings(task, settings, monitor);
  const auto prepare = [&] { return judge_for(task, own, monitor); };
  search::follow(ranks, search::fingerprint(task, own), prepare, monitor);
}

}  // namespace eofcast
