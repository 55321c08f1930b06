#pragma once

#include "learn/model.hpp"

namespace eofcast {

/// Ridge regression in either space. In cell space each station or small block of cells has its own, or all share one
/// if the record is short.
ModelPointer fit_ridge_model(const Learner& learner, const TrainingSet& training);
ModelPointer load_ridge_model(const Archive& archive);

}  // namespace eofcast
