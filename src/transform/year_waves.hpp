#pragma once

#include <array>
#include <cmath>
#include <numbers>

namespace eofcast {

/// The sine and cosine of the annual harmonic, then those of the semi-annual one.
using YearWaves = std::array<float, 4>;

/// Four steps a year or fewer cannot resolve the semi-annual harmonic, which is then zero.
inline YearWaves year_waves(double phase, double steps_per_year) {
  YearWaves waves{};
  for (size_t k = 1; k <= (steps_per_year > 4.5 ? 2 : 1); ++k) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(k) * phase;
    waves[2 * k - 2] = static_cast<float>(std::sin(angle));
    waves[2 * k - 1] = static_cast<float>(std::cos(angle));
  }
  return waves;
}

}  // namespace eofcast
