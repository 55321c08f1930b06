#pragma once

#include <array>
#include <span>

/// The three forms in which a forecast can state its distribution. Each gives the chance of a value below x, the
/// CRPS of an observation, and the range of cumulative probability that the observation stands for.
namespace eofcast::verify {

struct Position {
  float low = 0, high = 0;
};

/// Two halves of normal distributions, joined at the median, with a given mean and central 80% interval. It is the
/// normal distribution when the mean is in the middle.
class SplitNormal {
 public:
  SplitNormal(float mean, float lower, float upper);

  float below(float x) const;
  float above(float x) const { return 1 - below(x); }
  float crps(float observed) const;
  Position position(float observed) const;

 private:
  float median_;
  /// Of the lower and upper half. Choosing by index spares a branch that no processor can predict.
  std::array<float, 2> scales_;
};

/// Equally likely values, in ascending order.
struct Members {
  std::span<const float> values;

  float below(float x) const;
  float above(float x) const;
  float crps(float observed) const;
  Position position(float observed) const;
};

/// Values at ascending levels, joined by straight lines.
struct Quantiles {
  std::span<const float> levels, values;

  float below(float x) const;
  float above(float x) const { return 1 - below(x); }
  float crps(float observed) const;
  Position position(float observed) const;
};

}  // namespace eofcast::verify
