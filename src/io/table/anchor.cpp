#include <algorithm>

#include "core/error.hpp"
#include "io/table/frame.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"
#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

bool is_two_years(std::string_view cell) { return first_of_two_years(cell).has_value(); }
bool is_long_number(std::string_view cell) { return cell.size() >= 6 && std::ranges::all_of(cell, is_digit); }

/// Rows of the commonest width among those with numbers.
std::vector<const Row*> sample_of(const std::vector<Row>& rows, const std::string& path) {
  std::vector<const Row*> sample;
  std::vector<std::int64_t> widths;
  for (size_t i = 0; i < rows.size(); i += 1 + rows.size() / 500) {
    const auto readable = std::ranges::count_if(rows[i].cells, is_date_or_number);
    if (rows[i].comment || rows[i].cells.size() < 2 || readable == 0) continue;
    sample.push_back(&rows[i]);
    // Of equal counts the widest wins: a first line may give just the range of years.
    widths.insert(widths.end(), readable > 1 ? 3 : 1, -std::ssize(rows[i].cells));
  }
  if (sample.empty())
    throw DataError("{}: found no rows of data; expected a column of dates and columns of numbers", path);
  std::erase_if(sample, [width = -commonest(widths)](const Row* row) { return std::ssize(row->cells) != width; });
  return sample;
}

/// 2001-02 is a month, unless it stands among 2002-03 and the like.
bool holds_two_years(const std::set<std::string_view>& cells) {
  const auto other_date = [](std::string_view cell) { return is_spelt_date(cell) && !is_two_years(cell); };
  return std::ranges::none_of(cells, other_date) &&
         std::ranges::count_if(cells, is_two_years) > (std::ranges::any_of(cells, is_spelt_date) ? 1 : 0);
}

}  // namespace

CellTest find_anchor(const std::vector<Row>& rows, TableBody& frame) {
  const std::vector<const Row*> sample = sample_of(rows, frame.path);
  const size_t width = sample[0]->cells.size();
  frame.names.resize(width);
  const auto dating =
      std::ranges::find_if(frame.time_keys, [](const TimeKey& key) { return key.role <= ColumnRole::water_year; });
  const std::string asked =
      frame.time_keys.empty() ? "" : (dating == frame.time_keys.end() ? frame.time_keys[0] : *dating).column;
  const bool unheaded = asked.starts_with("column ") && frame.time_keys[0].units.empty();

  // For each column, the longest part of a time that stands above it.
  std::vector<ColumnRole> roles(width, ColumnRole::other);
  for (const Row& row : std::span(rows).first(std::min(rows.size(), most_rows_above_data))) {
    for (size_t column = 0; column < width && (row.cells.size() == width || !asked.empty()); ++column) {
      const std::string number = std::to_string(column + 1);
      // R leaves the first column without a heading.
      const bool named = plain_name(row.at(column)) == plain_name(asked) || asked == number ||
                         asked == "column " + number ||
                         (row.cells.size() + 1 == width && column > 0 && row.at(column - 1) == asked);
      roles[column] = std::min(roles[column], asked.empty() ? frame.producer->role(row.at(column))
                                              : named       ? ColumnRole::date
                                                            : ColumnRole::other);
    }
  }

  const struct {
    ColumnRole last;
    CellTest test;
  } trials[] = {{ColumnRole::date, is_spelt_date},         {ColumnRole::other, is_spelt_date},
                {ColumnRole::date, is_long_number},        {ColumnRole::year, is_numeric_date},
                {ColumnRole::year, is_date_or_number},     {ColumnRole::other, is_two_years},
                {ColumnRole::water_year, is_numeric_date}, {ColumnRole::other, is_seven_digit_date},
                {ColumnRole::other, is_numeric_date}};
  for (const auto& [last, test] : trials) {
    for (size_t column = 0; column < width; ++column) {
      if (roles[column] > (asked.empty() ? last : ColumnRole::date) || (unheaded && last != ColumnRole::other))
        continue;
      const auto passes =
          std::ranges::count_if(sample, [&, test = test](const Row* row) { return test(row->at(column)); });
      if (2 * passes < std::ssize(sample)) continue;
      std::set<std::string_view> cells;
      for (const Row* row : sample) cells.insert(row->at(column));
      frame.two_years = holds_two_years(cells);
      // A station's number may have seven digits too, but it repeats.
      if (frame.two_years != (test == is_two_years) ||
          (test == is_seven_digit_date && (column > 0 || 2 * cells.size() <= sample.size())))
        continue;
      frame.anchor = column;
      return last <= ColumnRole::year && test != is_spelt_date ? is_date_or_number : test;
    }
  }
  throw DataError(
      "{}: found no column of dates{}; line {} starts with '{}'. Write dates as 2009-12-31, or name their columns, as "
      "in "
      R"(`time_columns = ["1 = year", "2 = month"]` or `time_columns = "t = days since 1900-01-01"`)",
      frame.path, asked.empty() ? "" : " under '" + asked + "', which `time_columns` names", sample.back()->line,
      excerpt(sample.back()->cells[0]));
}

}  // namespace eofcast::io
