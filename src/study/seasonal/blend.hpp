#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace eofcast::seasonal {

/// A model that takes part in a forecast.
struct Part {
  std::string kind;
  /// The weight that it has, before any evidence, in forecasting a field.
  double prior = 0;
};

/// The parts of `auto`, or the one part of any other kind.
std::vector<Part> parts_of(const std::string& kind, bool has_predictors);

/// What out-of-sample forecasts say about blending the parts.
struct Evidence {
  /// Sums of products of each part's departure from climatology and, last, of the observed departure.
  Matrix<double> products;
  double years = 0;

  void add(const Evidence& other);
  /// The sum of squared errors of a blend.
  double error(std::span<const double> weights) const;
};

/// Weights that are not negative and leave what they lack of 1 to climatology. They are drawn toward the priors, and
/// the more toward climatology the fewer independent series (`freedom`) the target has.
std::vector<double> blend_weights(const std::vector<Part>& parts, const Evidence& evidence, double freedom);

}  // namespace eofcast::seasonal
