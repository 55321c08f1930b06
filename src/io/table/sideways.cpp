#include "io/table/sideways.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "io/part.hpp"
#include "io/table/date_cells.hpp"
#include "io/table/header.hpp"
#include "io/table/labels.hpp"
#include "io/table/numbers.hpp"
#include "io/table/positions.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The columns that are headed by dates or by consecutive years; none if the row is no such header.
Range dates_across(const Row& top) {
  const auto first = static_cast<size_t>(std::ranges::find_if(top.cells, is_date) - top.cells.begin());
  const auto follows = [&](size_t i) {
    const bool next_year = i == first || to_count(top.at(i)) == to_count(top.at(i - 1)).value_or(0) + 1;
    return is_spelt_date(top.at(i)) || (is_numeric_date(top.at(i)) && top.at(i).size() == 4 && next_year);
  };
  Range dates{first, first};
  while (follows(dates.end)) ++dates.end;
  if (first == 0 || dates.size() < 3) return {};
  for (size_t i = 1; i < top.cells.size(); ++i)
    if (!dates.contains(i) && (is_date_or_number(top.at(i)) || heading_of(top.at(i)) != Heading::other)) return {};
  return dates;
}

/// The best named of the columns before the dates that tell most stations apart.
size_t naming_column(const std::vector<const Row*>& rows, Range dates) {
  size_t best = none;
  std::pair<size_t, int> best_rank;
  for (size_t column = 0; column < dates.first; ++column) {
    if (coordinate_of(rows[0]->at(column)) != Coordinate::other) continue;
    std::set<std::string_view> names;
    for (const Row* row : rows) names.insert(row->at(column));
    const std::pair rank(names.size(), label_merit(plain_name(rows[0]->at(column))));
    if (rank > best_rank) std::tie(best, best_rank) = std::pair(column, rank);
  }
  return best;
}

/// The label of a row that sums up the stations above it, or nothing.
std::string_view summary_label(const Row& row, Range dates) {
  for (size_t column = 0; column < dates.first; ++column)
    if (is_one_of(lower_case(row.at(column)), {"total", "totals", "grand total", "sum", "mean", "average"}))
      return row.at(column);
  return {};
}

Row column_of(const std::vector<const Row*>& rows, size_t column) {
  Row turned{rows[0]->line};
  for (const Row* row : rows) turned.cells.emplace_back(row->at(column));
  return turned;
}

}  // namespace

std::vector<std::string> turn_if_sideways(Sheet& sheet, const std::string& path) {
  const auto top =
      std::ranges::find_if(sheet.rows, [](const Row& row) { return !row.comment && filled_width(row) > 3; });
  const Range dates = top == sheet.rows.end() ? Range{} : dates_across(*top);
  if (dates.size() == 0 || top->cells.size() > 100'000'000 / sheet.rows.size()) return {};
  const auto column_with = [&](Coordinate coordinate) {
    return static_cast<size_t>(std::ranges::find(top->cells, coordinate, coordinate_of) - top->cells.begin());
  };
  const size_t latitude = column_with(Coordinate::latitude), longitude = column_with(Coordinate::longitude);
  const bool placed = std::max(latitude, longitude) < top->cells.size();
  // Stations may be numbered like years.
  if (!placed && is_date(sheet.rows.back().cells[0])) return {};

  std::vector<const Row*> rows;
  for (auto row = top; row != sheet.rows.end(); ++row) {
    if (row->comment || (row != top && placed && filled_width(*row) == 1)) continue;
    if (sheet.separator == ' ' && row->cells.size() != top->cells.size() && looks_numeric(row->cells.back()))
      throw DataError(
          "{}, line {}: expected {} cells, found {}; mark an absent value with NA, and quote a name with "
          "blanks",
          path, row->line, top->cells.size(), row->cells.size());
    rows.push_back(&*row);
  }
  std::vector<std::string> ignored;
  for (; rows.size() > 2 && !summary_label(*rows.back(), dates).empty(); rows.pop_back())
    ignored.emplace_back(summary_label(*rows.back(), dates));
  const size_t naming = naming_column(rows, dates);
  std::vector<Row> turned{column_of(rows, naming)};
  for (size_t i = 0; naming == none && i < rows.size(); ++i)
    turned[0].cells[i] = trim(fmt::format("{} {}", rows[i]->at(latitude), rows[i]->at(longitude)));
  turned[0].cells[0] = "date";
  if (placed) turned.insert(turned.end(), {column_of(rows, latitude), column_of(rows, longitude)});
  for (size_t column = 0; column < filled_width(*top); ++column) {
    if (dates.contains(column)) {
      turned.push_back(column_of(rows, column));
    } else if (column != naming && !(placed && (column == latitude || column == longitude))) {
      ignored.push_back(top->at(column).empty() ? fmt::format("column {}", column + 1) : top->cells[column]);
    }
  }
  sheet.rows = std::move(turned);
  return ignored;
}

}  // namespace eofcast::io
