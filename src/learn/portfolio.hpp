#pragma once

#include <vector>

#include "learn/kinds.hpp"

namespace eofcast {

/// The models to fit: the one asked for or, for `auto`, several that suit the task. Those start with climatology, and
/// end with any corrections. Unless they have priors, persistence and damped persistence come second and third.
std::vector<Learner> portfolio(const ModelSettings& settings, const SeasonalSettings& seasonal, const TaskShape& task);

/// The one that learns from simulations, whose `pretraining` is yet to be set; or null.
Learner* pretrained_part(std::vector<Learner>& learners);

}  // namespace eofcast
