#include "io/table/value_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "io/table/labels.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

struct Census {
  size_t numbers = 0, words = 0, words_with_digits = 0, traces = 0, fractions = 0;
  double largest = 0;
};

Census census_of(const Frame& frame, size_t column) {
  Census census;
  for (const Row& row : frame.rows) {
    const std::string_view cell = row.at(column);
    if (const auto parsed = parse_either(cell); parsed || looks_numeric(cell)) {
      const double number = parsed.value_or(0);
      ++census.numbers;
      census.fractions += number != std::floor(number);
      census.largest = std::max(census.largest, number);
    } else if (means_trace(cell)) {
      ++census.traces;
    } else if (!means_missing(cell)) {
      ++census.words;
      const size_t digit = cell.find_first_of("0123456789");
      census.words_with_digits +=
          digit <= 3 && std::ranges::none_of(cell.substr(0, digit), is_letter) && !parse_date(cell);
    }
  }
  // Without numbers beside it, T is a flag.
  (census.numbers > 0 ? census.numbers : census.words) += census.traces;
  return census;
}

bool is_bookkeeping(const std::string& name) {
  const std::vector<std::string_view> words = split(name, " .");
  return is_one_of(name, {"elev", "altitude", "zlev"}) || name.ends_with("flag") ||
         name.starts_with("period over which") || name.starts_with("days of accumulation") ||
         std::ranges::any_of(words, [](std::string_view word) {
           return is_one_of(word, {"flag", "flags", "qc", "quality"});
         });
}

/// "Elevation" may be a station's height or the sea's; only the sea's changes between the rows of one station.
bool is_fixed_height(const Frame& frame, size_t column, const std::string& name) {
  if (!is_one_of(name, {"depth", "elevation", "height"})) return false;
  const auto places = [](const std::string& heading) { return is_one_of(plain_name(heading), {"lat", "latitude"}); };
  return std::ranges::any_of(frame.names, places) && 20 * changes_in(frame, column) < frame.rows.size();
}

bool counts_up(const Frame& frame, size_t column) {
  for (size_t i = 1; i < frame.rows.size(); ++i)
    if (to_count(frame.rows[i].at(column)).value_or(-1) <= to_count(frame.rows[i - 1].at(column)).value_or(INT32_MAX))
      return false;
  return true;
}

/// The row numbers that pandas and R write.
bool numbers_the_rows(const Frame& frame, size_t column) {
  const std::string name = plain_name(frame.names[column]);
  if (!frame.has_header() || !(name.starts_with("unnamed") || is_one_of(name, {"", "index", "no", "no.", "row", "x"})))
    return false;
  return counts_up(frame, column) && (column < frame.anchor || name == "unnamed: 0");
}

/// Under any heading, a long whole number that stands before the date and never changes.
bool numbers_the_station(const Frame& frame, size_t column) {
  const std::string_view first = frame.rows[0].at(column);
  return column < frame.anchor && frame.rows.size() > 2 && first.size() >= 4 && to_count(first) &&
         changes_in(frame, column) == 0;
}

/// A short heading such as MN, Mo or WY may also be a station's, and then its numbers are no part of a date.
bool restates_time(const std::string& name, const Census& census) {
  if (year_naming(name) != YearNaming::calendar)
    return name != "wy" || (census.fractions == 0 && census.largest > 1700);
  const Heading heading = heading_of(name);
  if (heading == Heading::other || name == "mm") return false;
  if (name.size() > 3 || heading == Heading::year) return true;
  return census.fractions == 0 && census.largest <= (heading == Heading::month  ? 12
                                                     : heading == Heading::hour ? 2400
                                                                                : 366);
}

/// Whether a column headed like a label or a position changes from time to time as a measurement does.
bool is_measured(const Frame& frame, size_t column, const Census& census) {
  if (census.words > 0 || census.numbers == 0 || counts_up(frame, column) || comes_in_runs(frame, column)) return false;
  const std::string name = plain_name(frame.names[column]);
  return census.fractions > 0 || (column > frame.anchor && (name == "id" || label_merit(name) == 0));
}

/// PSMSL's files have no header, and follow each value with a count of missing days and a flag of three digits.
bool is_psmsl(const Frame& frame) {
  return !frame.has_header() && frame.separator == ';' && frame.width() == 4 && frame.anchor == 0 &&
         std::ranges::all_of(frame.rows, [](const Row& row) { return row.at(3).size() == 3 && row.at(3)[0] == '0'; });
}

std::string unit_of(const Frame& frame, size_t column) {
  const std::string& text = frame.units[column].empty() ? frame.names[column] : frame.units[column];
  const size_t open = text.find_first_of("([");
  if (open != text.npos && (text.ends_with(')') || text.ends_with(']')))
    return text.substr(open + 1, text.size() - open - 2);
  return frame.units[column] == "-" ? "" : frame.units[column];
}

/// A heading that repeats, as NOAA's ANOM does, belongs to the column before it.
void name_columns(const Frame& frame, ValueColumns& columns) {
  std::map<std::string, size_t> uses;
  for (const size_t column : columns.values) ++uses[frame.names[column]];
  std::set<std::string> taken;
  for (const size_t column : columns.values) {
    std::string name(trim(frame.names[column].substr(0, frame.names[column].find(" missing value"))));  // PSL's CSV
    if (name.empty() && columns.values.size() > 1) {
      name = fmt::format("column {}", column + 1);
    } else if (uses[name] > 1 && column > 0 && uses[frame.names[column - 1]] == 1) {
      name = fmt::format("{} {}", frame.names[column - 1], name);
    }
    while (!taken.insert(name).second) name += fmt::format(" (column {})", column + 1);
    columns.names.push_back(name);
    columns.units.push_back(unit_of(frame, column));
  }
}

}  // namespace

ValueColumns find_value_columns(const Frame& frame, const TimeColumns& time, bool repeats,
                                const std::vector<std::string>& asked) {
  ValueColumns columns;
  std::vector<size_t> candidates, unused;
  const bool psmsl = is_psmsl(frame);
  const auto has = [&](Coordinate coordinate) {
    return std::ranges::count(frame.names, coordinate, coordinate_of) > 0;
  };
  const bool placed = has(Coordinate::latitude) && has(Coordinate::longitude);
  for (size_t column = 0; column < frame.width(); ++column) {
    const bool across = std::ranges::count(time.across, column, &TimeColumns::Across::column) > 0;
    if (time.roles[column] != Heading::other || across) continue;
    const std::string name = plain_name(frame.names[column]);
    const Census census = census_of(frame, column);
    if (census.numbers + census.words == 0 && name.empty()) continue;
    // "12 mm" and "(3.5)" are values that cannot be read, and must be reported as such.
    const bool text = census.words > census.numbers && (repeats || 2 * census.words_with_digits < census.words);
    const Coordinate coordinate = coordinate_of(name);
    const bool position = coordinate == Coordinate::latitude || coordinate == Coordinate::longitude;
    const bool measured = (position || label_merit(name) > 0) && !repeats && is_measured(frame, column, census);
    if (std::ranges::count(asked, frame.names[column]) > 0 && time.across.empty()) {
      columns.values.push_back(column);
    } else if (position && placed) {
      (coordinate == Coordinate::latitude ? columns.latitude : columns.longitude) = column;
    } else if ((position && !measured) || restates_time(name, census) || is_bookkeeping(name) ||
               is_fixed_height(frame, column, name) || numbers_the_rows(frame, column) || (psmsl && column > 1)) {
      unused.push_back(column);
    } else if (text || (label_merit(name) > 0 && !measured) || numbers_the_station(frame, column)) {
      candidates.push_back(column);
    } else {
      (time.across.empty() ? columns.values : unused).push_back(column);
    }
  }
  if (std::max(columns.latitude, columns.longitude) == none) columns.latitude = columns.longitude = none;
  choose_labels(frame, candidates, repeats, columns);
  unused.insert(unused.end(), candidates.begin(), candidates.end());
  for (const size_t column : unused)
    if (std::ranges::count(columns.labels, column) == 0)
      columns.ignored.push_back(frame.names[column].empty() ? fmt::format("column {}", column + 1)
                                                            : frame.names[column]);
  name_columns(frame, columns);
  return columns;
}

}  // namespace eofcast::io
