#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "data/calendar.hpp"

namespace eofcast {

/// A mean and its central 80% interval.
struct Estimate {
  Matrix<float> mean, lower, upper;
};

/// What a forecast is judged against, from training data alone. Every matrix is lead x location.
struct Reference {
  /// The training period's seasonal cycle, with no trend.
  Matrix<float> climatology;
  /// The last anomaly from it, carried forward.
  Matrix<float> persistence;
  /// The bounds of "near normal". Missing where the place is dry, which masks its relative scores too.
  Matrix<float> lower_tercile, upper_tercile;
};

/// All that is issued at one time, in physical units. Every matrix is lead x location of the target, with
/// `missing_value` where there is no forecast. Any part but `field.mean` may be empty.
struct Forecast {
  /// The stamp of the last observation used.
  Instant init = 0;
  std::vector<Instant> valid_time;
  Estimate field;
  /// Lead x index box of the task.
  Estimate indices;
  /// The chances of below, near and above normal.
  std::vector<Matrix<float>> terciles;
  /// One for each level.
  std::vector<double> quantile_levels;
  std::vector<Matrix<float>> quantiles;
  /// The chance of passing each threshold.
  std::vector<double> thresholds;
  std::vector<Matrix<float>> exceedance;
  /// The chance of passing each percentile of the place's own climate for that time of year.
  std::vector<double> percentiles;
  std::vector<Matrix<float>> percentile_exceedance;
  std::vector<Matrix<float>> members;
  /// Where the record has a tide: the tide table, mean level included. The rest of the mean is the surge.
  Matrix<float> tide;
  /// The climatology and tercile bounds that were issued with it.
  Reference reference;

  size_t leads() const { return field.mean.rows(); }
};

}  // namespace eofcast
