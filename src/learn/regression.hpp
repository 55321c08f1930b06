#pragma once

#include "learn/framing.hpp"

namespace eofcast {

/// Output x (input + 1): the slopes of each output, and then its intercept.
using Weights = Matrix<float>;

/// outputs += sign * prediction
void add_prediction(View<const float> weights, std::span<const float> input, float sign, std::span<float> outputs);

/// One ridge regression for all sites. Each lead's strength is chosen by cross-validation over blocks of time.
Weights fit_shared_regression(const Cases& cases, const Shape& shape, Random random);

/// One regression for each site, shrunk toward the shared one by a strength that cross-validation chooses: the
/// sites' weights, stacked. Empty where the record is short, or the sites do better with the shared one.
Weights fit_local_regressions(const Cases& cases, const Shape& shape, const Weights& shared, Monitor& monitor);

}  // namespace eofcast
