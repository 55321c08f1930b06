#pragma once

#include <vector>

#include "data/task.hpp"
#include "study/settings.hpp"

namespace eofcast {

/// Turns the pipeline of a model.nc of format 1 into that of format 2, which gives the same forecasts. `target` has
/// the model's variable and locations, and its last row as its time axis.
Archive pipeline_of_format_1(Archive old, const Input& target, const std::vector<Region>& indices,
                             const Settings& settings);

}  // namespace eofcast
