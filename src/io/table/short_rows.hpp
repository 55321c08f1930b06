#pragma once

#include "io/table/table_time.hpp"

namespace eofcast::io {

/// Between blanks, nothing shows which cell is the absent one. Throws `DataError` for a row of `frame` whose values may
/// stand under the wrong months or days. The first `needed` of `time.across` are times that exist.
void refuse_shifted(const Frame& frame, const TimeColumns& time, const Row& row, size_t needed);

[[noreturn]] void refuse_short(const Frame& frame, const Row& row);

}  // namespace eofcast::io
