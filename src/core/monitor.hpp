#pragma once

#include <cstdint>
#include <mutex>
#include <string>

namespace eofcast {

/// The library's only voice, since it never prints. This base is silent. Any thread may call any member.
class Monitor {
 public:
  virtual ~Monitor() = default;

  /// Starts a stage of `total` units of work, and ends the one before. Stages do not nest.
  virtual void stage(const std::string& /*name*/, double /*total*/) {}
  virtual void advance(double /*units*/) {}
  /// One line for the user.
  virtual void say(const std::string& /*text*/) {}
  virtual bool cancelled() { return false; }

  /// Throws `Cancelled` if the user asked to stop. Long loops call it several times a second.
  void check();

  /// Brackets optimiser steps. Time during which several networks train at once counts once.
  void begin_training();
  void end_training(std::uint64_t steps);
  std::uint64_t training_steps() const { return steps_; }
  double training_seconds() const { return seconds_; }

 private:
  std::mutex mutex_;
  int training_ = 0;
  std::uint64_t steps_ = 0;
  double started_ = 0, seconds_ = 0;
};

/// Seconds on a steady clock, for progress and reporting. No result may depend on it.
double clock_seconds();

}  // namespace eofcast
