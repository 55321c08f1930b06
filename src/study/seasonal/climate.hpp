#pragma once

#include <optional>
#include <vector>

#include "learn/seasonal/fold.hpp"
#include "learn/seasonal/seasonal_settings.hpp"
#include "study/seasonal/law.hpp"

namespace eofcast::seasonal {

/// What the training years say of one place: its climate, and how far off its out-of-sample forecasts were.
class Climate {
 public:
  /// Both are by training year and may have gaps.
  Climate(std::span<const float> observed, std::span<const float> held_out, bool rainfall);

  /// Whether there were enough years to forecast from.
  bool known() const { return known_; }
  double mean() const { return mean_; }
  /// Of the observations, with `level` from 0 to 1.
  double percentile(double level) const;
  /// The distribution around a point forecast.
  Law law(double forecast) const;
  /// The standard normal value that these draws, one for each training year, give when they weight the errors. Places
  /// that erred together get values that correlate as their errors did.
  double combined_error(std::span<const double> draws) const;

 private:
  /// How much a forecast's variance exceeds that of a normal year.
  double inflation(double forecast) const;

  bool rainfall_, known_ = false;
  std::vector<float> sorted_;
  /// By training year, with a sum of squares of 1.
  std::vector<float> errors_;
  double mean_ = 0, variance_ = 0, none_ = 0;
};

/// Whether the target's distribution is to be skewed and never negative, judged on year x location training values.
bool is_like_rainfall(const Variable& variable, View<const float> observed, const SeasonalSettings& settings);

/// For each place, whether it has too little rain for terciles and relative errors to mean anything.
std::vector<bool> dry_places(const std::vector<Climate>& climates, const Source& target,
                             std::optional<double> threshold);

}  // namespace eofcast::seasonal
