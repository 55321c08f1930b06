#pragma once

#include "transform/climate.hpp"

namespace eofcast {

/// How much livelier or calmer than usual each place is at each time of year.
class SeasonalVariance {
 public:
  /// Finds no seasons in under five years, or without a seasonal cycle.
  static SeasonalVariance fit(const Past& training, const Climate& climate);

  /// Lead x place, for the leads from 1: the size of an error made from a row, over its size through the year.
  Matrix<float> ahead(const Climate& climate, const TimeAxis& time, size_t row, size_t leads,
                      std::span<const size_t> places) const;

  Archive save() const;
  static SeasonalVariance load(const Archive& archive);

 private:
  /// Place x wave, as shares of the mean: the cycles in the squares of the anomaly, and of what persistence cannot
  /// foresee of it one step ahead. Empty for none.
  Matrix<float> anomaly_, shock_;
};

}  // namespace eofcast
