#include "study/search/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace eofcast::search {
namespace {

using namespace std::chrono_literals;

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

/// Tells the run's monitor of the steps that trials took during its life, on any rank.
class TrialSteps {
 public:
  explicit TrialSteps(Monitor& monitor) : monitor_(monitor) { monitor_.begin_training(); }
  ~TrialSteps() { monitor_.end_training(steps); }

  std::uint64_t steps = 0;

 private:
  Monitor& monitor_;
};

}  // namespace

Trials::Trials(const Judge& judge, std::string fingerprint, Journal* journal, Followers& followers, Monitor& monitor)
    : judge_(judge),
      fingerprint_(std::move(fingerprint)),
      journal_(journal),
      followers_(followers),
      monitor_(monitor),
      crew_(judge, monitor) {
  if (journal_ == nullptr) return;
  for (const std::string& line : journal_->lines()) {
    if (const std::optional<Finished> finished = read_line(line, fingerprint_))
      known_.emplace(finished->trial, finished->result);
    else if (const std::optional<TimedBudget> budget = read_budget_line(line, fingerprint_))
      work_in_minutes_.emplace(budget->minutes, budget->work);
  }
}

double Trials::work_in(double minutes) {
  const auto [entry, is_new] = work_in_minutes_.emplace(minutes, 0);
  if (!is_new) return entry->second;
  entry->second = 60 * minutes * judge_.speed() * static_cast<double>(threads());
  if (journal_ != nullptr) journal_->append(write_budget_line({minutes, entry->second}, fingerprint_));
  return entry->second;
}

void Trials::announce(const Trial& typical) {
  double left = expected_;
  size_t resumed = 0;
  for (const Trial& trial : asked_) {
    if (!known_.contains(trial)) continue;
    left -= known_.at(trial).work;
    ++resumed;
  }
  left = std::max(left, judge_.planned_work(typical));
  if (resumed > 0)
    monitor_.say(fmt::format("Resuming the search after {} from its journal", counted(resumed, "trial")));
  monitor_.say(fmt::format("The search has up to about {:.4g} TFLOP of work to do; expected time {} on {}", left / 1e12,
                           duration_text(left / (judge_.speed() * static_cast<double>(threads()))),
                           counted(threads(), "thread")));
  monitor_.stage("Searching", left);
}

std::vector<Result> Trials::run(const std::vector<Trial>& trials) {
  monitor_.check();
  std::vector<Trial> first_asked, unknown;
  for (const Trial& trial : trials) {
    if (!asked_.insert(trial).second) continue;
    first_asked.push_back(trial);
    if (!known_.contains(trial)) unknown.push_back(trial);
  }
  if (!unknown.empty() && !std::exchange(announced_, true)) announce(unknown.front());
  carry_out(unknown);
  // In the order asked and not the order finished, since the sum steers the search.
  for (const Trial& trial : first_asked) work_ += finished_.emplace_back(Finished{trial, known_.at(trial)}).result.work;
  std::vector<Result> results;
  results.reserve(trials.size());
  for (const Trial& trial : trials) results.push_back(known_.at(trial));
  return results;
}

void Trials::carry_out(const std::vector<Trial>& trials) {
  // The longest go first, so that the cores finish together.
  std::multimap<double, const Trial*, std::greater<>> by_work;
  for (const Trial& trial : trials) by_work.emplace(judge_.planned_work(trial), &trial);
  TrialSteps counted(monitor_);
  for (const auto& [work, trial] : by_work) crew_.add(*trial);

  for (size_t left = trials.size(); left > 0;) {
    std::vector<Finished> arrived = followers_.exchange(crew_);
    if (auto own = crew_.next(followers_.size() > 0 ? 2ms : 100ms)) arrived.push_back(std::move(*own));
    for (const Finished& finished : arrived) {
      keep(finished);
      counted.steps += finished.result.steps;
    }
    left -= arrived.size();
    monitor_.check();
  }
}

void Trials::keep(const Finished& finished) {
  if (journal_ != nullptr) journal_->append(write_line(finished, fingerprint_));
  known_.emplace(finished.trial, finished.result);
  monitor_.advance(finished.result.work);
}

}  // namespace eofcast::search
