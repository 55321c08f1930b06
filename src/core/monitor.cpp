#include "core/monitor.hpp"

#include <chrono>

#include "core/error.hpp"

namespace eofcast {

void Monitor::check() {
  if (cancelled()) throw Cancelled();
}

void Monitor::begin_training() {
  const std::lock_guard lock(mutex_);
  if (training_++ == 0) started_ = clock_seconds();
}

void Monitor::end_training(std::uint64_t steps) {
  const std::lock_guard lock(mutex_);
  steps_ += steps;
  if (--training_ == 0) seconds_ += clock_seconds() - started_;
}

double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace eofcast
