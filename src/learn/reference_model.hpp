#pragma once

#include "learn/model.hpp"

namespace eofcast {

ModelPointer fit_climatology(const Learner& learner, const TrainingSet& training);
ModelPointer fit_persistence(const Learner& learner, const TrainingSet& training);
ModelPointer fit_damped_persistence(const Learner& learner, const TrainingSet& training);
ModelPointer load_reference_model(const Archive& archive);

}  // namespace eofcast
