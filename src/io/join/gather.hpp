#pragma once

#include "io/join/bins.hpp"
#include "io/join/plan.hpp"

namespace eofcast::io {

/// Reads some bins into a series of the locations with data, without empty rows at either end. It has no rows if
/// there is no value. Memory peaks near the size of the result.
Series gather(const ReadingPlan& plan, const Bins& bins, IndexRange wanted, Monitor& monitor);

}  // namespace eofcast::io
