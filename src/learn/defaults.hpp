#pragma once

#include "learn/kinds.hpp"

namespace eofcast {

/// The defaults of the step-by-step kinds. They were chosen on simulated data and within training periods.
void complete_inverse_model(ModelSettings& settings, const TaskShape& task);
void complete_regression(ModelSettings& settings, const TaskShape& task);
void complete_network(ModelSettings& settings, const TaskShape& task);

/// Recursive networks for a record that follows laws with little noise, from the shortest window to the longest. What
/// the recipe's table sets is kept.
std::vector<ModelSettings> dynamics_networks(ModelSettings given, const TaskShape& task);

}  // namespace eofcast
