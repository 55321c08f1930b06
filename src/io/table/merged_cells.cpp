#include <algorithm>

#include "core/error.hpp"
#include "io/table/frame.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// `finer` is the column that divides the time of `column`.
void fill_column(const Row& header, std::span<Row> rows, size_t column, size_t finer, const std::string& path) {
  if (finer == none || std::ranges::none_of(rows, [&](const Row& row) { return row.at(column).empty(); })) return;
  std::vector<Row*> dated;
  for (Row& row : rows)
    if (!row.comment && column < row.cells.size() && !row.at(finer).empty() && !sums_up(row)) dated.push_back(&row);
  // Where the cell is repeated elsewhere, an empty one is an oversight, and may belong to the row below.
  const auto repeated = [&](const Row* a, const Row* b) {
    return !a->at(column).empty() && a->at(column) == b->at(column);
  };
  if (std::ranges::adjacent_find(dated, repeated) != dated.end() ||
      std::ranges::all_of(dated, [&](const Row* row) { return row->at(column).empty(); }))
    return;
  if (dated[0]->at(column).empty())
    throw DataError("{}, line {}: the cell under '{}' is empty; write it on the first of the rows that share it", path,
                    dated[0]->line, excerpt(header.at(column)));
  for (size_t i = 1; i < dated.size(); ++i)
    if (dated[i]->at(column).empty()) dated[i]->cells[column] = dated[i - 1]->cells[column];
}

}  // namespace

void fill_merged_cells(std::vector<Row>& rows, const std::string& path) {
  for (size_t i = 0; i < std::min(rows.size(), most_rows_above_data); ++i) {
    const Row& header = rows[i];
    const auto headed = [&](ColumnRole first, ColumnRole last) {
      for (size_t column = 0; column < header.cells.size(); ++column)
        if (const ColumnRole role = role_of(header.cells[column]); role >= first && role <= last) return column;
      return none;
    };
    const size_t year = headed(ColumnRole::year, ColumnRole::water_year);
    if (year == none) continue;
    const size_t month = headed(ColumnRole::season, ColumnRole::month),
                 day = headed(ColumnRole::dekad, ColumnRole::day_of_year);
    // "mm" after the day is rainfall.
    const bool months = month != none && !(month > day && lower_case(header.at(month)) == "mm");
    if (months) fill_column(header, std::span(rows).subspan(i + 1), month, day, path);
    fill_column(header, std::span(rows).subspan(i + 1), year, months ? month : day, path);
    if (std::min(month, day) != none) return;
  }
}

}  // namespace eofcast::io
