#pragma once

#include "study/seasonal/pipeline.hpp"
#include "study/seasonal/record.hpp"

namespace eofcast::seasonal {

/// What `load_forecaster` takes.
Archive stored_model(const Pipeline& pipeline, const Record& record);

}  // namespace eofcast::seasonal
