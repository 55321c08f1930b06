#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace eofcast::report {

/// How much goes into the page. All that can grow with the input is bounded through it, so that a page of any size
/// can be made to fit.
struct Detail {
  double scale = 1;

  /// The bound on a number of values that is `full` at full detail.
  size_t values(size_t full) const {
    return std::max<size_t>(1, static_cast<size_t>(static_cast<double>(full) * scale));
  }
  /// The bound on things that the reader steps through, which give way more slowly.
  size_t items(size_t full) const { return Detail{std::sqrt(scale)}.values(full); }
};

/// At most `most` evenly spread indexes below `count`, from the first to the last.
inline std::vector<size_t> spread(size_t count, size_t most) {
  std::vector<size_t> picks(std::min(count, most));
  for (size_t i = 1; i < picks.size(); ++i) picks[i] = i * (count - 1) / (picks.size() - 1);
  return picks;
}

inline std::string clipped(const std::string& text, size_t most = 300) {
  if (text.size() <= most) return text;
  // Step back out of a character of several bytes.
  while (most > 0 && (text[most] & 0xC0) == 0x80) --most;
  return text.substr(0, most) + "…";
}

}  // namespace eofcast::report
