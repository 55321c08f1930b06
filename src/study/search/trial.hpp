#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "study/search/genome.hpp"

namespace eofcast::search {

/// One network trained on one fold: the unit that is shared out and journalled.
struct Trial {
  Genome genome;
  std::size_t fold = 0;
  /// Above 0, it starts from other weights and has its whole training on any fold.
  std::size_t repeat = 0;

  auto operator<=>(const Trial&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Result {
  /// The mean squared validation error; infinite if the network diverged.
  double error = HUGE_VAL;
  /// Nominal floating-point operations.
  double work = 0;
  std::uint64_t steps = 0;

  bool operator==(const Result&) const = default;
};

/// Finite for a perfect forecast too.
inline double log_error(double error) { return std::log(error + std::numeric_limits<float>::min()); }

struct Finished {
  Trial trial;
  Result result;
};

}  // namespace eofcast::search
