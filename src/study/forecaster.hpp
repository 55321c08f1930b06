#pragma once

#include "study/pipeline.hpp"

namespace eofcast {

/// A pipeline fitted to the whole of a record, as `load_forecaster` takes it.
Archive save_forecaster(const Pipeline& pipeline, const Task& record);

/// The last row of a record that has a value of the target, and the last that has arrived far enough to issue from.
size_t last_observed_row(const Task& record);
size_t last_ready_row(const Task& record, const Frame& frame);

}  // namespace eofcast
