#pragma once

#include <set>

#include "io/part.hpp"
#include "io/table/producers.hpp"
#include "io/table/recode.hpp"

namespace eofcast::io {

/// An entry of `time_columns`: "Fecha", "3 = month" or "t = days since 1858-11-17".
struct TimeKey {
  std::string column;
  ColumnRole role = ColumnRole::other;
  /// Of dates that are numbers.
  std::string units;
};
std::vector<TimeKey> parse_time_keys(const std::vector<std::string>& entries);

/// The data rows of a sheet, set apart from its titles, header and footer.
struct TableBody {
  std::string path;
  char separator = ',';
  const Producer* producer = nullptr;
  std::vector<TimeKey> time_keys;
  /// The producer's codes, and the words of the producer and the user. The user's numbers wait for the stations' names.
  Recodes recodes;
  /// One for each column; empty texts where the file has no header or no row of units.
  std::vector<std::string> names, units;
  std::vector<Row> rows;
  /// The column by which rows of data are known: it holds the date, or its year.
  size_t anchor = 0;
  /// Whether that column spans two years, as in 1981/82. The rows keep the first.
  bool two_years = false;
  /// Above 0 if times headed the columns. Each value then has a row of its own, which ends in that time and the value.
  size_t values_a_line = 0;
  /// The rows that CPT 9 and CDT put under the stations' names; without cells if there are none.
  Row latitudes, longitudes;
  /// The lines above and below the data.
  std::vector<Row> margins;
  /// Each line with the header, and the title above it.
  std::vector<std::pair<size_t, std::string>> sections;
  std::vector<std::string> notes;

  size_t width() const { return names.size(); }
  bool has_header() const;
  bool is_unfolded() const { return values_a_line > 0; }
  ColumnRole role(size_t column) const { return producer->role(names[column]); }
  /// Whether a cell is a known word for no value or for some number.
  bool is_known_word(std::string_view cell) const;
  /// Whether the text above and below the data, in lower case, fits one of the patterns.
  bool mentions(std::string_view patterns) const;
  /// The heading, or "column 3".
  std::string title(size_t column) const;
  std::string units_of(size_t column) const;
  /// By heading or number. Throws `DataError`, which names the key, for a name that no column has.
  std::vector<size_t> columns_named(const std::vector<std::string>& asked, std::string_view key) const;
  std::set<std::string> distinct(size_t column) const;
  /// How many rows have the same cells in these columns as an earlier row.
  size_t repeats(const std::vector<size_t>& columns) const;
  /// Between blanks, nothing shows which cell is the absent one, so a shorter row is a `DataError`.
  void require_cells(const Row& row, size_t count) const;
  [[noreturn]] void refuse(const Row& row, size_t column, std::string_view expected,
                           std::string_view remedy = {}) const;
};

TableBody find_frame(std::string_view text, const std::string& path, const Source& source);

// The steps of `find_frame`, in order.

/// Takes the rows into the frame, unfolded, if dates head the columns. The other steps are then not needed.
void unfold_dates(std::vector<Row>& rows, TableBody& frame);
/// Moves the rows of latitudes and longitudes to the frame, and drops one of elevations.
void take_position_rows(std::vector<Row>& rows, TableBody& frame);
/// Repeats a year or a month that is written only on its first row, as a spreadsheet saves merged cells.
void fill_merged_cells(std::vector<Row>& rows, const std::string& path);
/// Sets the frame's anchor, and its width to that of most rows. Returns the test that the anchor's cells pass.
using CellTest = bool (*)(std::string_view);
CellTest find_anchor(const std::vector<Row>& rows, TableBody& frame);
/// Sets the frame's names and units from the rows above the first of the data. Returns the header's cells.
std::vector<std::string> read_header(std::span<const Row> above, const Row& first, TableBody& frame);
/// In a table of fixed widths, gives a row with blank cells its full width, if each of its cells lines up with a column
/// of the whole rows. Throws `DataError` for a row with a blank stretch that does not line up.
void align_short_rows(TableBody& frame);

}  // namespace eofcast::io
