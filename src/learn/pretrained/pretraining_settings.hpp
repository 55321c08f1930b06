#pragma once

#include <string>

#include "learn/kinds.hpp"

namespace eofcast::pretrained {

/// The keys that a kind reads when it learns from simulations, as in `ModelKind`.
std::string pretraining_keys(const ModelSettings& settings, const ModelKind& kind, bool seasonal);

/// Fills in the defaults for learning from simulations. Only a network gets `members`.
void complete_pretraining(ModelSettings& settings, const ModelKind& kind, const TaskShape& task);

}  // namespace eofcast::pretrained
