#pragma once

#include "learn/model.hpp"

namespace eofcast {

/// Climatology, persistence or damped persistence.
ModelPointer fit_reference_model(const Learner& learner, const Training& training);
ModelPointer load_reference_model(const Archive& archive);

}  // namespace eofcast
