#pragma once

#include "learn/framing.hpp"

namespace eofcast {

/// Output x (input + 1): the slopes of each output, and then its intercept.
using Weights = Matrix<float>;

/// outputs += sign * prediction
void add_prediction(View<const float> weights, std::span<const float> input, float sign, std::span<float> outputs);

/// One ridge regression for all sites. Each lead's strength is chosen by cross-validation over blocks of time.
Weights fit_shared_regression(const Examples& examples, const ExampleShape& shape, Random random);

/// One regression for each group of sites, shrunk toward the shared one by a strength that cross-validation chooses:
/// the groups' weights, stacked. Empty where the record is short, or the sites do better with the shared one.
Weights fit_local_regressions(const Examples& examples, const ExampleShape& shape, const Weights& shared,
                              const std::vector<std::vector<size_t>>& groups, Monitor& monitor);

}  // namespace eofcast
