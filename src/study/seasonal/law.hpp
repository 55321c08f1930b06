#pragma once

namespace eofcast::seasonal {

/// The distribution of one forecast value.
class Law {
 public:
  static Law normal(double mean, double variance);
  /// No rain with the chance `none`, or as much of it as the variance allows, and otherwise a gamma distribution such
  /// that the whole has this mean and variance.
  static Law rainfall(double mean, double variance, double none);

  double quantile(double level) const;
  /// The chance of a value that is at most this.
  double chance_up_to(double value) const;

 private:
  double mean_ = 0;
  /// The standard deviation, or the gamma distribution's scale; 0 if the value is certain.
  double scale_ = 0;
  /// 0 for the normal distribution.
  double shape_ = 0;
  double none_ = 0;
};

}  // namespace eofcast::seasonal
