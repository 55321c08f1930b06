#pragma once

#include <cmath>
#include <cstdint>

#include "study/search/genome.hpp"

namespace eofcast::search {

/// One network trained on one fold: the unit that is shared out and journalled.
struct Trial {
  Genome genome;
  std::size_t fold = 0;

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

struct Finished {
  Trial trial;
  Result result;
};

}  // namespace eofcast::search
