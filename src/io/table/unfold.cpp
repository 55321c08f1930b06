#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/table/columns.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The columns that each stand for a time, and that time as a cell would give it.
using Across = std::map<size_t, std::string>;

template <class T>
std::vector<T> unfolded(const std::vector<T>& cells, const Across& across, const T& time, const T& value) {
  std::vector<T> kept;
  for (size_t column = 0; column < cells.size(); ++column)
    if (!across.contains(column)) kept.push_back(cells[column]);
  kept.insert(kept.end(), {time, value});
  return kept;
}

/// Each row becomes several, which end in a time and its value.
void unfold(TableBody& frame, const Across& across, const std::string& heading) {
  const size_t row_bytes = sizeof(Row) + (frame.width() - across.size() + 2) * sizeof(std::string);
  require_memory(2.0 * static_cast<double>(frame.rows.size() * across.size() * row_bytes), frame.path);
  for (Row& row : std::exchange(frame.rows, {})) {
    row.cells.resize(frame.width());
    Row single{row.line, unfolded(row.cells, across, {}, {})};
    for (const auto& [column, time] : across) {
      std::tie(single.cells.end()[-2], single.cells.back()) = std::tie(time, row.cells[column]);
      frame.rows.push_back(single);
    }
  }
  frame.names = unfolded(frame.names, across, heading, {});
  frame.units.assign(frame.width(), "");
  frame.values_a_line = across.size();
}

/// The months or seasons that head a table with a row a year.
Across seasons_across(TableBody& frame, const std::vector<size_t>& free) {
  std::vector<std::string> headings;
  std::ranges::transform(free, std::back_inserter(headings), [&](size_t column) { return frame.names[column]; });
  std::vector<int> headed = months_headed(headings);
  // A fourteenth column is the annual mean.
  for (int i = 0; i < 12 && !frame.has_header() && free.size() >= 12 && frame.width() <= 14; ++i) headed[i] = i + 1;
  // PSL's running means, such as its ONI, are laid out like monthly ones; only their notes tell.
  const int span = frame.mentions("* oni *|*3[ -]month running*|*three month running*") ? 3 : 1;
  Across months, seasons;
  for (size_t i = 0; i < free.size(); ++i) {
    if (headed[i] > 0) months[free[i]] = describe(Season{(headed[i] + 11 - span / 2) % 12 + 1, span});
    if (headings[i].size() == 6 && month_number(headings[i].substr(3))) headings[i].insert(3, 1, '-');  // DECJAN
    if (parse_season(headings[i]).value_or(Season{1, 1}).length > 1) seasons[free[i]] = headings[i];
  }
  if (span > 1 && !months.empty())
    frame.notes.push_back(frame.path + " holds running means of three months, by its notes.");
  return months.empty() && (seasons.size() >= 3 || frame.two_years) ? seasons : months;
}

Across days_across(const TableBody& frame, const std::vector<size_t>& free) {
  Across days;
  for (const size_t column : free) {
    const std::string next = std::to_string(days.size() + 1), name = plain_name(frame.names[column]);
    if (matches(name, fmt::format("{0}|0{0}|[dx]{0}|[dx][0 ]{0}|day{0}|day[0 ]{0}|day 0{0}", next)))
      days[column] = next;
  }
  return days.size() == 31 ? days : Across{};
}

}  // namespace

void unfold_parts(TableBody& frame, Columns& columns, const Source& source) {
  if (columns.has(ColumnRole::date) || columns.has(ColumnRole::season) ||
      (columns.has(ColumnRole::month) && columns.has(ColumnRole::day)))
    return;
  std::vector<size_t> free = source.value_columns.empty() ? columns.all(ColumnRole::other, ColumnRole::other)
                                                          : frame.columns_named(source.value_columns, "value_columns");
  const bool days = columns.has(ColumnRole::month);
  const Across across = days ? days_across(frame, free) : seasons_across(frame, free);
  if (across.empty()) return;
  // With one row a year, "day" is that of a record or the like.
  if (const size_t day = columns.find(ColumnRole::day);
      day != none && day > across.begin()->first && frame.repeats({frame.anchor}) == 0)
    columns.roles[day] = ColumnRole::other;
  // Between blanks, a row may lack the days that its month lacks, or else be the last and have no total to lose.
  for (const Row& row : frame.rows) {
    const bool last = &row == &frame.rows.back() && across.rbegin()->first + 1 == frame.width() &&
                      columns.of_time().size() == 1U + days;
    const size_t spare =
        days ? 31 - days_in_month(1, std::clamp(to_count(row.at(columns.find(ColumnRole::month))).value_or(2), 1, 12),
                                  Calendar::noleap)
             : 0;
    if (!last && row.cells.size() > across.begin()->first) frame.require_cells(row, frame.width() - spare);
  }
  const ColumnRole role = days                                   ? ColumnRole::day
                          : month_number(across.begin()->second) ? ColumnRole::month
                                                                 : ColumnRole::season;
  for (const size_t column : columns.of_time()) frame.names[column] = frame.title(column);
  unfold(frame, across, "");
  columns.roles = unfolded(columns.roles, across, role, ColumnRole::other);
  frame.anchor = columns.find(ColumnRole::year);
}

void unfold_dates(std::vector<Row>& rows, TableBody& frame) {
  const auto top = std::ranges::find_if(rows, [](const Row& row) { return !row.comment && filled_width(row) > 3; });
  if (top == rows.end() || is_date(top->cells[0])) return;
  Across dates;
  for (size_t i = 1; i < top->cells.size(); ++i) {
    const std::string& cell = top->cells[i];
    const bool next_year = dates.empty() || to_count(cell) == to_count(top->at(i - 1)).value_or(0) + 1;
    if (is_spelt_date(cell) || (is_numeric_date(cell) && cell.size() == 4 && next_year)) dates[i] = cell;
    if (!dates.contains(i) && (is_date_or_number(cell) || is_time(role_of(cell)))) return;
  }
  const bool placed = std::ranges::count(top->cells, ColumnRole::latitude, role_of) > 0;
  // Stations may be numbered like years.
  if (dates.size() < 3 || (is_date(rows.back().cells[0]) && !placed)) return;
  frame.names = top->cells;
  for (Row& row : std::span(top + 1, rows.end())) {
    if (row.comment ||
        ((placed || row.cells.size() != frame.width()) && std::ranges::none_of(row.cells, looks_numeric)))
      continue;
    if (filled_width(row) > frame.width())
      frame.refuse(row, frame.width(), "no more cells", "quote a name with blanks");
    frame.require_cells(row, frame.width());
    frame.rows.push_back(std::move(row));
  }
  for (; frame.rows.size() > 1 && sums_up(frame.rows.back()); frame.rows.pop_back())
    frame.notes.push_back(fmt::format("Skipped line {} of {}, which sums up.", frame.rows.back().line, frame.path));
  if (frame.rows.empty()) throw DataError("{}: found dates across the top, but no rows of data under them", frame.path);
  unfold(frame, dates, "date");
  frame.anchor = frame.width() - 2;
}

}  // namespace eofcast::io
