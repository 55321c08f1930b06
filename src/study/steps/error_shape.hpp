#pragma once

#include <vector>

#include "core/archive.hpp"

namespace eofcast {

/// The distribution of errors in units of their expected size, with a mean of zero.
class ErrorShape {
 public:
  /// Takes observation minus forecast. The fewer independent cases lie behind them, the closer to a normal
  /// distribution of the same size the result is kept.
  static ErrorShape fit(std::vector<float> errors, double independent_cases);

  float quantile(double level) const;
  /// The chance of an error below a value.
  float below(float error) const {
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

  /// At evenly spaced levels, the ends of which stand for 0 and 1.
  std::vector<float> quantiles_;
  /// At evenly spaced errors from -reach to reach: a chance is looked up for every place, lead and threshold.
  std::vector<float> cumulative_;
};

}  // namespace eofcast
