#pragma once

#include <string>
#include <vector>

#include "io/table/cells.hpp"

namespace eofcast::io {

/// Repeats a year or a month that is written only on its first row, as a spreadsheet saves merged cells.
void fill_merged_cells(std::vector<Row>& rows, const std::string& path);

}  // namespace eofcast::io
