#include "io/table/merged_cells.hpp"

#include <algorithm>
#include <span>

#include "core/error.hpp"
#include "io/part.hpp"
#include "io/table/header.hpp"
#include "io/table/month_names.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

size_t column_headed(const Row& header, std::initializer_list<Heading> wanted) {
  for (const Heading heading : wanted)
    for (size_t column = 0; column < header.cells.size(); ++column)
      if (heading_of(header.cells[column]) == heading) return column;
  return none;
}

size_t year_column(const Row& header) {
  const auto named = std::ranges::find_if(
      header.cells, [](const std::string& cell) { return year_naming(cell) != YearNaming::calendar; });
  const size_t plain = column_headed(header, {Heading::year});
  return plain != none || named == header.cells.end() ? plain : static_cast<size_t>(named - header.cells.begin());
}

/// `finer` is the column that divides the time of `column`.
void fill_column(const Row& header, std::span<Row> rows, size_t column, size_t finer, const std::string& path) {
  if (column == none || finer == none) return;
  std::vector<Row*> dated;
  for (Row& row : rows) {
    const std::string_view part = row.at(finer);
    if (!row.comment && column < row.cells.size() && (to_count(part) || month_named(part) || parse_season(part)))
      dated.push_back(&row);
  }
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
  for (size_t i = 0; i < std::min<size_t>(rows.size(), 200); ++i) {
    const Row& header = rows[i];
    const size_t year = year_column(header), month = column_headed(header, {Heading::month, Heading::season});
    const size_t day = column_headed(header, {Heading::day, Heading::dekad, Heading::pentad, Heading::day_of_year});
    if (year == none || std::min(month, day) == none) continue;
    const std::span<Row> below = std::span(rows).subspan(i + 1);
    // "mm" after the day is rainfall.
    const bool months = month != none && !(month > day && lower_case(header.at(month)) == "mm");
    if (months) fill_column(header, below, month, day, path);
    fill_column(header, below, year, months ? month : day, path);
    return;
  }
}

}  // namespace eofcast::io
