#pragma once

#include <cmath>
#include <vector>

#include "transform/climatology.hpp"

namespace eofcast {

/// What the training period says of each place: its normal, and how its anomalies behave.
struct Climate {
  /// Up to this many stations are compared with each other; the cost grows with the square of their number.
  static constexpr size_t most_related_stations = 2000;
  static constexpr size_t most_relatives = 8;

  Climatology climatology;
  std::vector<float> variance;
  /// The correlation of anomalies one step apart, in [0, 1].
  std::vector<float> persistence;
  /// The partial correlation of anomalies two steps apart. It is negative where a tendency carries on.
  std::vector<float> momentum;
  /// Stations only: for each in turn, the other stations that correlate with it best, the best first.
  std::vector<size_t> relatives;
  /// Place x relative: the slope of the place's anomaly on the relative's.
  Matrix<float> relative_slopes;

  static Climate fit(const Past& training, bool cycle);
  /// For rows that are independent of each other: nothing persists, and a gap counts as normal.
  static Climate of_seasons(const Past& training);

  size_t size() const { return climatology.size(); }
  /// The share of a place's variance that persistence can no longer tell after some steps, in a first-order
  /// autoregression.
  double forgotten(size_t place, size_t steps) const;
  /// A place's second-order autoregression: the anomaly expected after these two.
  float next(size_t place, float last, float before_last) const {
    return persistence[place] * (1 - momentum[place]) * last + momentum[place] * before_last;
  }
  /// Whether a place varied by more than rounding. One under sea ice may not.
  bool varies(size_t place) const { return std::sqrt(variance[place]) > 1e-5F * std::abs(climatology.mean()[place]); }
  size_t relative(size_t place, size_t rank) const { return relatives[place * relative_slopes.columns() + rank]; }

  Archive save() const;
  static Climate load(const Archive& archive);
};

}  // namespace eofcast
