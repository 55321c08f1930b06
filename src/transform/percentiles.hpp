#pragma once

#include <span>
#include <vector>

#include "transform/anomalies.hpp"

namespace eofcast {

/// Quantiles of each place's training anomalies: the bounds of terciles and of extremes. With ten years or more
/// they are taken for each season of three months.
class Percentiles {
 public:
  /// Levels lie between 0 and 1.
  static Percentiles fit(const Past& training, const Climate& climate, const std::vector<double>& levels);

  /// For each place, the anomaly at one of the levels in a phase of the year.
  std::span<const float> at(size_t level, double phase) const;

  Archive save() const;
  static Percentiles load(const Archive& archive);

 private:
  size_t season_of(double phase) const;

  size_t seasons_ = 1;
  Matrix<float> values_;  ///< (level, season) x place
};

/// The quantile of sorted values, by linear interpolation.
double quantile_of_sorted(std::span<const float> sorted, double level);

}  // namespace eofcast
