#pragma once

#include "learn/kinds.hpp"

namespace eofcast {

/// The defaults of the step-by-step kinds. They were chosen on simulated data and within training periods.
void complete_inverse_model(ModelSettings& settings, const TaskShape& task);
void complete_regression(ModelSettings& settings, const TaskShape& task);
void complete_network(ModelSettings& settings, const TaskShape& task);

}  // namespace eofcast
