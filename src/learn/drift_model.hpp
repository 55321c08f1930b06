#pragma once

#include "learn/model.hpp"

namespace eofcast {

/// How the baseline's years have drifted from the training period's climate. Fitted in sample, any use of this is
/// biased, since the climate was fitted to the same years. So it is no forecast, but a correction of which a blend
/// adds as much as out-of-sample errors call for.
ModelPointer fit_drift_model(const Learner& learner, const TrainingSet& training);
ModelPointer load_drift_model(const Archive& archive);

}  // namespace eofcast
