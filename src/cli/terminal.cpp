#include "cli/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/platform.hpp"

namespace eofcast::cli {
namespace {

constexpr double seconds_between_bars = 0.1, seconds_between_lines = 15;
constexpr size_t bar_width = 24;

bool is_interactive() {
  const char* kind = std::getenv("TERM");
  return platform::terminal_width() && !(kind && std::string_view(kind) == "dumb");
}

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

void emit(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; }, '?');
  return text;
}

Terminal::Terminal(bool quiet, const std::atomic<bool>& stop)
    : quiet_(quiet), interactive_(is_interactive()), stop_(stop) {}

void Terminal::stage(const std::string& name, double total) {
  const std::lock_guard lock(mutex_);
  const bool repeated = stage_ == printable(name);
  stage_ = printable(name);
  total_ = total;
  done_ = 0;
  started_ = shown_ = clock_seconds();
  if (quiet_) return;
  if (interactive_)
    show(started_);
  else if (!repeated)
    emit(stage_ + "\n");
}

void Terminal::advance(double units) {
  const std::lock_guard lock(mutex_);
  done_ += units;
  const double now = clock_seconds();
  if (!quiet_ && now - shown_ >= (interactive_ ? seconds_between_bars : seconds_between_lines)) show(now);
}

void Terminal::say(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (quiet_) return;
  clear();
  emit(printable(text) + "\n");
}

void Terminal::show(double now) {
  shown_ = now;
  const double share = total_ > 0 ? std::clamp(done_ / total_, 0.0, 1.0) : 0, spent = now - started_;
  const std::string left = share > 0 && spent > 0.5 ? ", " + duration_text(spent * (1 - share) / share) + " left" : "";
  if (!interactive_) return emit(fmt::format("{}: {:.0f}%{}\n", stage_, 100 * share, left));
  const std::string filled(static_cast<size_t>(share * bar_width), '#');
  const std::string line = fmt::format("[{:<{}}] {:3.0f}%{}  {}", filled, bar_width, 100 * share, left, stage_);
  emit(fmt::format("\r{:.{}}\x1b[K", line, platform::terminal_width().value_or(line.size() + 1) - 1));
  bar_visible_ = true;
}

void Terminal::clear() {
  if (bar_visible_) emit("\r\x1b[K");
  bar_visible_ = false;
}

}  // namespace eofcast::cli
