#pragma once

#include <string>
#include <vector>

#include "io/table/cells.hpp"

namespace eofcast::io {

/// Turns a sheet with stations in rows and dates across the top, so that names and positions come above the dates.
/// Returns the headings of the columns that it leaves out.
std::vector<std::string> turn_if_sideways(Sheet& sheet, const std::string& path);

}  // namespace eofcast::io
