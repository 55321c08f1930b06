#pragma once

#include <array>
#include <memory>
#include <string>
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
  /// The mean of the period that those bounds come from, for the time of year. Anomalies are departures from it.
  Matrix<float> normal = {};
};

/// Marine heatwaves, as Hobday et al. (2016, 2018) define and grade them. A category is 0 outside a heatwave, and
/// otherwise 1 to 4: moderate, strong, severe or extreme.
struct Heatwaves {
  static constexpr size_t categories = 4;
  static constexpr std::array<const char*, categories> names{"moderate", "strong", "severe", "extreme"};

  /// Lead x location: the normal's 90th percentile, and the worst category that is at least as likely as not.
  Matrix<float> threshold, category;
  /// For each category from 1, the chance that the day is in that or a worse one.
  std::vector<Matrix<float>> chances;
  /// Day x location, up to the issue.
  Matrix<float> past_value, past_normal, past_threshold, past_category;
};

/// The levels of an exceedance curve.
inline constexpr std::array curve_levels{0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98};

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
  /// That of `reference.normal`, such as "1991/2020". Empty if it is not known.
  std::string normal_period;
  /// Whether it is of an amount, such as rain, of which a share of normal means something.
  bool is_amount = false;

  // Hindcasts have none of the following.
  /// The same forecast with the index boxes for its locations; null if there are none.
  std::shared_ptr<const Forecast> boxes;
  /// Seasons: the quantiles at `curve_levels` of the forecast, and of the normal's years.
  std::vector<Matrix<float>> curve, normal_curve;
  /// The standardized precipitation index of the median, and of the interval's ends.
  Estimate spi;
  Heatwaves heatwaves;

  size_t leads() const { return field.mean.rows(); }
  /// These two need the normal. A share of it is missing where the place is dry.
  Matrix<float> anomaly() const;
  Matrix<float> percent_of_normal(Matrix<float> values) const;
};

}  // namespace eofcast
