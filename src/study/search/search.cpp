#include "study/search/search.hpp"

#include "core/error.hpp"
#include "study/search/account.hpp"
#include "study/search/fingerprint.hpp"

namespace eofcast {
namespace {

std::unique_ptr<search::Judge> judge_for(const Task& task, const Settings& settings, Monitor& monitor) {
  return (settings.search.published() ? search::published_judge : search::blocked_judge)(task, settings, monitor);
}

Winner find_winner(const Task& task, const Settings& settings, search::Trials& trials) {
  if (trials.judge().folds() == 0)
    return {.model = settings.model, .notes = {"No search was made, since the data it would learn from do not vary."}};
  const search::Course course =
      (settings.search.published() ? search::published_search : search::halving_search)(settings, trials);
  if (!course.winner && course.diverged == course.candidates)
    throw Error("all {} candidates of the search diverged; lower search.learning_rate", course.candidates);
  if (!course.winner)
    throw Error("no candidate got through every fold without diverging; lower search.learning_rate, or search longer");
  return search::account_of(course, trials, settings, task.target.series.variable.units);
}

}  // namespace

Winner search_model(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor) {
  const std::string fingerprint = search::fingerprint(task, settings);
  search::Followers followers(options.ranks, fingerprint);
  monitor.stage("Preparing the search", 1);
  const std::unique_ptr<search::Judge> judge = judge_for(task, settings, monitor);
  search::Trials trials(*judge, fingerprint, options.journal, followers, monitor);
  Winner winner = find_winner(task, settings, trials);
  followers.dismiss(monitor);
  for (const std::string& note : winner.notes) monitor.say(note);
  return winner;
}

void serve_search(const Task& task, const Settings& settings, Ranks& ranks, Monitor& monitor) {
  const auto prepare = [&] { return judge_for(task, settings, monitor); };
  search::follow(ranks, search::fingerprint(task, settings), prepare, monitor);
}

}  // namespace eofcast
