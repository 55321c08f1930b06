#pragma once

#include <string>
#include <vector>

#include "study/steps/pipeline.hpp"

namespace eofcast::steps {

/// Sentences on what a pipeline fitted to the first `rows` did to the data.
std::vector<std::string> describe_fit(const Task& task, const Pipeline& pipeline, const std::string& kind, size_t rows);

/// Sentences on the places and predictors that have not reported at a row of the target.
std::vector<std::string> late_data(const Task& task, size_t row);

}  // namespace eofcast::steps
