#pragma once

#include <string>
#include <string_view>

#include "io/source.hpp"

namespace eofcast::io {

/// Whether a file with these first bytes is an xlsx, xls or ods workbook.
bool is_workbook(const std::string& path, std::string_view head);

/// The text of a table: that of a text file, or a workbook's sheet as CSV with ISO dates and unrounded numbers.
std::string table_text(const std::string& path, const Source& source);

}  // namespace eofcast::io
