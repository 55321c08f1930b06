#pragma once

#include "learn/model.hpp"

namespace eofcast {

/// A linear inverse model: one operator steps the modes, and any predictors' indices, forward. It may vary with the
/// time of year, and is kept stable.
ModelPointer fit_inverse_model(const Learner& learner, const TrainingSet& training);
ModelPointer load_inverse_model(const Archive& archive);

}  // namespace eofcast
