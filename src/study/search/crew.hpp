#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "study/search/judge.hpp"

namespace eofcast::search {

/// Runs trials in the order given, one on each core, and leaves the calling thread free to talk to other ranks.
/// Destroying it abandons whatever is under way.
class Crew {
 public:
  Crew(const Judge& judge, Monitor& monitor);

  size_t size() const { return threads_.size(); }
  void add(Trial trial);
  /// Gives up the next trial that no thread has begun.
  std::optional<Trial> take_back();
  /// A finished trial, unless there is none in time. It throws what a trial threw.
  std::optional<Finished> next(std::chrono::milliseconds patience);

 private:
  void work(const std::stop_token& stop);
  std::optional<Trial> await_trial(const std::stop_token& stop);

  const Judge& judge_;
  Monitor& monitor_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Trial> waiting_;
  std::deque<Finished> finished_;
  std::exception_ptr failure_;
  /// Last, so that the threads end before what they use.
  std::vector<std::jthread> threads_;
};

}  // namespace eofcast::search
