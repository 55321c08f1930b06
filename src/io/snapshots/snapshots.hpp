#pragma once

#include "io/inspect.hpp"

namespace eofcast::io {

/// Each `.npy` file is a trajectory whose first axis is time. `from` and `until` are steps of the last. Every point is
/// kept, even one without values.
Series read_snapshots(const std::vector<std::string>& files, const Source& source, Monitor& monitor);

VariableSummary summary_of_snapshots(const Series& series);

}  // namespace eofcast::io
