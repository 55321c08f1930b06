#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace eofcast {

/// A random stream (SplitMix64). Each job forks its own by name, so that no draw depends on the order in which
/// threads run. The distributions are ours because the standard library's differ between vendors.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent stream. Forking does not advance this one.
  Random fork(std::string_view key) const;
  Random fork(std::uint64_t key) const;

  std::uint64_t bits();
  /// In [0, 1).
  double uniform();
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// In [0, count).
  std::size_t below(std::size_t count);
  bool chance(double probability) { return uniform() < probability; }
  double normal();

  template <class Range>
  void shuffle(Range& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace eofcast
