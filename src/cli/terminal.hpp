#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "core/monitor.hpp"

namespace eofcast::cli {

/// Shows progress on stderr: a bar with the time left on a terminal, and plain lines elsewhere.
class Terminal : public Monitor {
 public:
  /// `stop` is set, by a signal handler or another thread, when the user asks to stop.
  Terminal(bool quiet, const std::atomic<bool>& stop);
  ~Terminal() override { clear(); }

  void stage(const std::string& name, double total) override;
  void advance(double units) override;
  void say(const std::string& text) override;
  bool cancelled() override { return stop_; }

 private:
  void show(double now);
  void clear();

  const bool quiet_, interactive_;
  const std::atomic<bool>& stop_;
  std::mutex mutex_;
  std::string stage_;
  double total_ = 0, done_ = 0, started_ = 0, shown_ = 0;
  bool bar_visible_ = false;
};

/// Text from users' files may hold control characters, which must not reach a terminal.
std::string printable(std::string text);

}  // namespace eofcast::cli
