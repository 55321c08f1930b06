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

/// A part for which there is evidence from beyond the record.
struct Favourite {
  size_t part = 0;
  /// For each lead, the weight that this evidence gives it. Empty if there is no such part.
  std::vector<double> weights = {};
  /// Blend the other parts as if it were not there.
  bool left_out = false;

  bool is_out(size_t other) const { return left_out && other == part; }
  /// Bars it, if it is left out.
  WeightRules within(WeightRules rules, size_t parts) const;
  /// Moves a blend toward it, as far as so many independent cases with these errors do not say otherwise.
  void draw(std::vector<double>& blend, size_t lead, const ErrorProducts& products, double cases) const;
};

}  // namespace eofcast
