#pragma once

#include "learn/framing.hpp"

namespace eofcast {

/// The mean of one or more networks, in either space. Early stopping watches the latest part of the training period;
/// a short last spell of training on all of it then takes that part in.
ModelPointer fit_network_model(const Learner& learner, const TrainingSet& training);
/// With a framing that is already fitted.
ModelPointer fit_framed_network(const Learner& learner, const TrainingSet& training, Framing framing);
ModelPointer load_network_model(const Archive& archive);

}  // namespace eofcast
