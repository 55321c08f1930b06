#include "study/search/crew.hpp"

#include "core/parallel.hpp"

namespace eofcast::search {
namespace {

/// Counts the steps of one trial, and ends it when its thread or the run is told to stop.
class TrialMonitor final : public Monitor {
 public:
  TrialMonitor(Monitor& run, std::stop_token stop) : run_(run), stop_(std::move(stop)) {}
  bool cancelled() override { return stop_.stop_requested() || run_.cancelled(); }

 private:
  Monitor& run_;
  std::stop_token stop_;
};

template <class T>
std::optional<T> pop(std::deque<T>& queue) {
  if (queue.empty()) return std::nullopt;
  std::optional<T> first = std::move(queue.front());
  queue.pop_front();
  return first;
}

}  // namespace

Crew::Crew(const Judge& judge, Monitor& monitor) : judge_(judge), monitor_(monitor) {
  for (int i = 0; i < thread_count(); ++i) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

void Crew::add(Trial trial) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(trial));
  changed_.notify_all();
}

std::optional<Trial> Crew::take_back() {
  const std::lock_guard lock(mutex_);
  return pop(waiting_);
}

std::optional<Finished> Crew::next(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return !finished_.empty() || failure_; });
  if (finished_.empty() && failure_) std::rethrow_exception(failure_);
  return pop(finished_);
}

std::optional<Trial> Crew::await_trial(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return !waiting_.empty(); });
  return stop.stop_requested() ? std::nullopt : pop(waiting_);
}

void Crew::work(const std::stop_token& stop) {
  try {
    with_threads(1, [&] {
      while (std::optional<Trial> trial = await_trial(stop)) {
        TrialMonitor monitor(monitor_, stop);
        const Result result = judge_.run(*trial, monitor);
        const std::lock_guard lock(mutex_);
        finished_.push_back({std::move(*trial), result});
        changed_.notify_all();
      }
    });
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    changed_.notify_all();
  }
}

}  // namespace eofcast::search
