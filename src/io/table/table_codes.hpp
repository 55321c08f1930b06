#pragma once

#include "io/part.hpp"
#include "io/table/table.hpp"

namespace eofcast::io {

/// Applies `source.recode` to numbers, turns -999 and its kin into missing values, and notes it in `part`. `values` has
/// a row for each of the part's stamps, which ascend. Codes are those of `source.missing`, or else those far outside a
/// station's training values.
void resolve_codes(Matrix<float>& values, const std::vector<Station>& stations, Part& part, const Source& source,
                   const ReadOptions& options);

}  // namespace eofcast::io
