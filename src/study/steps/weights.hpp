#pragma once

#include <vector>

#include "study/steps/evidence.hpp"

namespace eofcast {

struct WeightRules {
  /// The parts that are forecasts. Their weights are not negative and add up to 1. Any further parts are corrections,
  /// whose weights are free.
  size_t forecasts = 0;
  /// On the squares of the forecasts' weights.
  double penalty = 0;
  /// On the squares of the corrections' distances from `expected`, which has a weight for each part or is empty for 0.
  double correction_penalty = 0;
  std::vector<double> expected = {};
  /// The other parts get no weight; an empty list allows all.
  std::vector<bool> allowed = {};
};

/// The weights with the least w' E w, penalties included.
std::vector<double> best_weights(const ErrorProducts& products, const WeightRules& rules);

}  // namespace eofcast
