#pragma once

#include <vector>

#include "core/archive.hpp"
#include "core/statistics.hpp"

namespace eofcast {

/// The distribution of errors in units of their expected size: with a mean of 0 and a variance near 1.
class ErrorShape {
 public:
  /// The normal distribution.
  ErrorShape() = default;
  /// Takes observation minus forecast. They have a share of `own` in the result, and a normal distribution the rest.
  static ErrorShape fit(std::vector<float> errors, double own);

  float quantile(double level) const;
  /// The chance of an error below a value.
  float below(float error) const {
    if (cumulative_.empty()) return static_cast<float>(normal_below(error));
    const float position = (error + reach) * (static_cast<float>(cumulative_.size() - 1) / (2 * reach));
    if (!(position > 0)) return 0;
    if (position >= static_cast<float>(cumulative_.size() - 1)) return 1;
    const auto index = static_cast<size_t>(position);
    return cumulative_[index] + (position - static_cast<float>(index)) * (cumulative_[index + 1] - cumulative_[index]);
  }

  Archive save() const;
  static ErrorShape load(const Archive& archive);

 private:
  static constexpr float reach = 10;

  explicit ErrorShape(std::vector<float> quantiles);

  /// At evenly spaced levels, the ends of which stand for 0 and 1. Empty for the normal distribution.
  std::vector<float> quantiles_;
  /// At evenly spaced errors from -reach to reach: a chance is looked up for every place, lead and threshold.
  std::vector<float> cumulative_;
};

}  // namespace eofcast
