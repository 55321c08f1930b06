#pragma once

#include <vector>

#include "learn/seasonal/regressor.hpp"

namespace eofcast::seasonal {

/// An input that entered or left the equation, and the F test that moved it.
struct Move {
  size_t input = 0;
  bool entered = true;
  double statistic = 0, probability = 1;
};

struct StepwiseFit {
  double intercept = 0;
  /// 0 for the inputs that are not in the equation.
  std::vector<double> slopes;
  std::vector<Move> moves;
};

/// Efroymson's procedure: the best input enters if its probability is below `enter`, and after each entry the worst
/// leave while theirs is above `leave`, which must be at least `enter`.
StepwiseFit stepwise_regression(const Sample& sample, double enter, double leave);

}  // namespace eofcast::seasonal
