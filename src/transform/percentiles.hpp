#pragma once

#include <span>
#include <vector>

#include "transform/anomalies.hpp"
#include "transform/bounds.hpp"

namespace eofcast {

/// Quantiles of each place's anomalies, for a record that is too short for a `NormalTable` or whose steps do not suit
/// one. With ten years or more they are taken for each season of three months.
///
/// Where values tie, as counts do, a quantile that fell on one of them would leave its category to rounding. There it
/// lies halfway between two values that can occur.
class Percentiles {
 public:
  /// From the rows of `period`. Levels lie between 0 and 1.
  static Percentiles fit(const Past& training, const Climate& climate, const Bounds& bounds,
                         const std::vector<double>& levels, std::span<const size_t> period);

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

/// Categories of tied values are never equal. One that is all at a bound may hold this much more than its share.
inline constexpr double tied_allowance = 0.1;
inline constexpr size_t rows_to_find_ties = 64;

/// The step between a place's values and one of those values, if a third of some rows repeat others; else zeros. Ties
/// at the extremes are no sign of it, since they come from bounds.
std::pair<float, float> spacing_of(const Past& training, size_t location, std::span<const size_t> rows);

/// The quantile of sorted values, by linear interpolation.
double quantile_of_sorted(std::span<const float> sorted, double level);

}  // namespace eofcast
