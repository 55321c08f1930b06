#pragma once

#include "io/table/frame.hpp"

namespace eofcast::io {

/// In a table of fixed widths, gives a row with blank cells its full width, if each of its cells lines up with a column
/// of the whole rows. Throws `DataError` for a row with a blank stretch that does not line up.
void align_short_rows(Frame& frame);

}  // namespace eofcast::io
