#pragma once

#include <cstdint>

#include "data/series.hpp"

namespace eofcast {

struct OceanOptions {
  size_t rows = 24, columns = 48;
  size_t steps = 840;
  Step step = {.months = 1};
  std::uint64_t seed = 1;
};

/// Sea surface temperature of a made-up tropical Pacific, with land, seasons, a warming trend, an oscillation like
/// El Niño and local weather. Its laws are known, so its best possible skill is too.
struct SimulatedOcean {
  Series series;

  static SimulatedOcean simulate(const OceanOptions& options);

  /// The forecast, lead x location, of someone who knows the laws and the hidden state at the row of issue.
  Matrix<float> ideal_forecast(size_t row, size_t leads) const;

  /// The hidden state: time x 2 for the oscillation, and its two patterns as 2 x location.
  Matrix<float> oscillation, patterns;
};

}  // namespace eofcast
