#pragma once

#include "learn/model.hpp"

namespace eofcast::pretrained {

/// Adapts the learner's pretraining to the training period.
ModelPointer fit_pretrained_model(const Learner& learner, const TrainingSet& training);
ModelPointer load_pretrained_model(const Archive& archive);

}  // namespace eofcast::pretrained
