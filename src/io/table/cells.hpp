#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace eofcast::io {

/// How far down a header is sought.
inline constexpr size_t most_rows_above_data = 200;

/// Where a cell stands in its line, in characters.
struct Extent {
  std::uint32_t first = 0, end = 0;
};

struct Row {
  size_t line = 0;
  /// Trimmed.
  std::vector<std::string> cells;
  /// Whether the line began with # or %, which is taken off.
  bool comment = false;
  /// One for each cell of a line that has only spaces between its cells; otherwise none.
  std::vector<Extent> extents;

  std::string_view at(size_t column) const { return column < cells.size() ? cells[column] : std::string_view(); }
};

/// The number of cells up to the last one with text.
size_t filled_width(const Row& row);

/// Whether a row is labelled as a total or a mean.
bool sums_up(const Row& row);

/// Some cells, with a blank between them.
std::string joined_cells(const Row& row, const std::vector<size_t>& columns);

/// A text cut into cells.
struct Sheet {
  /// A space stands for any run of blanks.
  char separator = ',';
  /// Those with any text.
  std::vector<Row> rows;
};

/// Finds the separator that makes the most lines into a time and numbers. Heeds the keys that skip rows.
Sheet split_cells(std::string_view text, const std::string& path, const Source& source);

}  // namespace eofcast::io
