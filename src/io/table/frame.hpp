#pragma once

#include <string>
#include <vector>

#include "io/table/header.hpp"
#include "io/table/positions.hpp"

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
  /// Whether that column spans two years, as in 1981/82. The rows keep the first.
  bool two_years = false;
  PositionRows positions;
  /// The lines above and below the data.
  std::vector<Row> margins;
  /// Each line with the header, and the title above it.
  std::vector<std::pair<size_t, std::string>> sections;
  std::vector<std::string> notes;

  size_t width() const { return names.size(); }
  bool has_header() const;
};

Frame find_frame(Sheet sheet, const std::string& path);

}  // namespace eofcast::io
