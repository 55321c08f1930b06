#pragma once

#include <string>
#include <vector>

#include "io/table/cells.hpp"

namespace eofcast::io {

/// The data rows of a sheet, set apart from its titles, header and footer.
struct Frame {
  std::string path;
  char separator = ',';
  /// One for each column; empty texts where the file has no header or no row of units.
  std::vector<std::string> names, units;
  std::vector<Row> rows;
  /// A column that holds the date, or a part of it.
  size_t anchor = 0;
  /// The lines above and below the data.
  std::vector<Row> margins;
  std::vector<std::string> notes;

  size_t width() const { return names.size(); }
  bool has_header() const;
};

Frame find_frame(Sheet sheet, const std::string& path);

/// What a column's name says that it holds.
enum class Heading { other, date, year, month, day, day_of_year, hour, minute, second, season };
Heading heading_of(std::string_view name);

/// In lower case, with blanks for underscores, and without a bracketed unit.
std::string plain_name(std::string_view name);

}  // namespace eofcast::io
