#pragma once

#include <algorithm>
#include <span>

#include "study/error_shape.hpp"
#include "transform/bounds.hpp"

namespace eofcast {

/// An amount: nothing with some chance, and otherwise gamma distributed, such that the whole has a given mean and
/// standard deviation.
class AmountDistribution {
 public:
  /// The chance of nothing is `none`, or as much of it as the deviation allows.
  AmountDistribution(double mean, double deviation, double none);

  double quantile(double level) const;
  double chance_up_to(double value) const;

 private:
  double none_ = 1, shape_ = 1, scale_ = 0;
};

/// The forecast distribution at every lead and place of one issue. Intervals, chances and members all come from it.
///
/// A value is its mean plus an error of some scale and shape. What that would put beyond a bound lies at the bound.
/// An amount has the skewed `AmountDistribution` of that mean and scale instead.
struct Distribution {
  /// Lead x place. The mean is within the bounds.
  Matrix<float> mean, scale;
  const Bounds& bounds;
  /// Each place's mean through the year.
  std::span<const float> usual;
  /// For each lead; empty for normal errors.
  std::span<const ErrorShape> shapes = {};

  Matrix<float> quantile(double level) const;
  /// The values at a standard normal deviate for each lead and place.
  Matrix<float> member(std::span<const float> deviates) const;
  /// Missing where the threshold is.
  Matrix<float> chance_above(Matrix<float> thresholds) const;

 private:
  /// Of the distribution before it is cut at the bounds.
  float centre(size_t lead, size_t place) const;
  AmountDistribution amount(size_t lead, size_t place) const;
  template <class Work>
  void for_each_lead(const Work& work) const;
};

/// An amount's forecast over what is normal, as far as its spread and its chance of nothing follow that ratio.
inline float relative_level(float forecast, float normal) {
  return normal > 0 ? std::clamp(forecast / normal, 0.25F, 4.0F) : 1;
}

}  // namespace eofcast
