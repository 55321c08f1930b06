#pragma once

#include <string>

#include "data/exhibit.hpp"

namespace eofcast::io {

/// A table as CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe, and a number that
/// is not finite leaves its cell empty. Without a header, it continues another.
std::string csv_text(const Table& table);

}  // namespace eofcast::io
