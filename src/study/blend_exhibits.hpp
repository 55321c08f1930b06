#pragma once

#include <vector>

#include "data/exhibit.hpp"
#include "study/pipeline.hpp"

namespace eofcast {

/// What was blended, what each part adds, and whether the networks earned their place; nothing for a single model.
std::vector<Exhibit> blend_exhibits(const Pipeline& pipeline, const std::vector<Learner>& learners,
                                    const Evidence& evidence);

}  // namespace eofcast
