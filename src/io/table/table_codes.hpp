#pragma once

#include "io/part.hpp"
#include "io/source.hpp"

namespace eofcast::io {

/// Turns -999 and its kin into missing values, and notes it in `part`. `values` has a row for each of the part's
/// stamps, which ascend. Codes are those of `source.missing`, or else those far outside a station's training values.
void resolve_codes(Matrix<float>& values, Part& part, const Source& source, const ReadOptions& options);

}  // namespace eofcast::io
