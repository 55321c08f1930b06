#pragma once

#include <span>
#include <vector>

#include "transform/anomalies.hpp"
#include "transform/bounds.hpp"

namespace eofcast {

/// Quantiles of each place's training anomalies: the bounds of terciles and of extremes. With ten years or more
/// they are taken for each season of three months.
///
/// Where values tie, as counts do, a quantile that fell on one of them would leave its category to rounding. There it
/// lies halfway between two values that can occur.
class Percentiles {
 public:
  /// Levels lie between 0 and 1.
  static Percentiles fit(const Past& training, const Climate& climate, const Bounds& bounds,
                         const std::vector<double>& levels);

  /// Turns each place's normal at a phase of the year into its value at one of the levels.
  void add(size_t level, double phase, std::span<float> normal) const;

  Archive save() const;
  static Percentiles load(const Archive& archive);

 private:
  size_t season_of(double phase) const;

  size_t seasons_ = 1;
  Matrix<float> values_;  ///< (level, season) x place
  /// For each place: the step between the values that can occur, or 0 if they do not tie; and one of them.
  std::vector<float> spacing_, origin_;
};

/// The quantile of sorted values, by linear interpolation.
double quantile_of_sorted(std::span<const float> sorted, double level);

}  // namespace eofcast
