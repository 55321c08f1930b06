#pragma once

#include <vector>

#include "study/evidence.hpp"

namespace eofcast {

struct WeightRules {
  /// The parts that are forecasts. Their weights are not negative and add up to 1. Any further parts are corrections,
  /// whose weights are free.
  size_t forecasts = 0;
  /// For each part: the penalty on the square of its weight's distance from `expected`. Either may be empty, for 0.
  std::vector<double> penalty = {}, expected = {};
  /// The other parts get no weight; an empty list allows all.
  std::vector<bool> allowed = {};
};

/// The weights with the least w' E w, penalties included.
std::vector<double> best_weights(const ErrorProducts& products, const WeightRules& rules);

}  // namespace eofcast
