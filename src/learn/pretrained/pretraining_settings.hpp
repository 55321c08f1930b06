#pragma once

#include <string>

#include "learn/kinds.hpp"

namespace eofcast::pretrained {

/// Fills in the defaults for learning from simulations. Only a network gets `members`.
void complete_pretraining(ModelSettings& settings, const ModelKind& kind, const TaskShape& task);

}  // namespace eofcast::pretrained
