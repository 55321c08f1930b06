#include "io/table/value_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

struct Census {
  size_t numbers = 0, words = 0, words_with_digits = 0;
};

Census census_of(const Frame& frame, size_t column) {
  Census census;
  for (const Row& row : frame.rows) {
    const std::string_view cell = row.at(column);
    if (looks_numeric(cell)) {
      ++census.numbers;
    } else if (!means_missing(cell)) {
      ++census.words;
      const size_t digit = cell.find_first_of("0123456789");
      census.words_with_digits +=
          digit <= 3 && std::ranges::none_of(cell.substr(0, digit), is_letter) && !parse_date(cell);
    }
  }
  return census;
}

/// Higher for a better name of a station; 0 for none.
int label_merit(const std::string& name) {
  if (is_one_of(name, {"station name", "site name", "name"})) return 3;
  if (is_one_of(name, {"station", "site", "gauge", "location", "region", "series", "stn", "place", "city"})) return 2;
  return is_one_of(name, {"id", "station id", "stationid", "site id", "site no", "station number", "code", "wmo"});
}

bool is_bookkeeping(const std::string& name) {
  const std::vector<std::string_view> words = split(name, " .");
  return is_one_of(name, {"elev", "altitude", "zlev"}) || name.ends_with("flag") ||
         std::ranges::any_of(words, [](std::string_view word) {
           return is_one_of(word, {"flag", "flags", "qc", "quality"});
         });
}

/// "Elevation" may be a station's height or the sea's; only the sea's changes between the rows of one station.
bool is_fixed_height(const Frame& frame, size_t column, const std::string& name) {
  if (!is_one_of(name, {"depth", "elevation", "height"})) return false;
  size_t changes = 0;
  for (size_t i = 1; i < frame.rows.size(); ++i) changes += frame.rows[i].at(column) != frame.rows[i - 1].at(column);
  const auto places = [](const std::string& heading) { return is_one_of(plain_name(heading), {"lat", "latitude"}); };
  return std::ranges::any_of(frame.names, places) && 20 * changes < frame.rows.size();
}

/// The row numbers that pandas and R write.
bool numbers_the_rows(const Frame& frame, size_t column) {
  const std::string name = plain_name(frame.names[column]);
  if (!frame.has_header() || !(name.starts_with("unnamed") || is_one_of(name, {"", "index", "no", "no.", "row", "x"})))
    return false;
  for (size_t i = 1; i < frame.rows.size(); ++i)
    if (to_count(frame.rows[i].at(column)).value_or(-1) <= to_count(frame.rows[i - 1].at(column)).value_or(INT32_MAX))
      return false;
  return column < frame.anchor || name == "unnamed: 0";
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

size_t distinct_cells(const Frame& frame, size_t column) {
  std::set<std::string_view> cells;
  for (const Row& row : frame.rows) cells.insert(row.at(column));
  return cells.size();
}

/// Among the candidates, the best named of those that tell most stations apart; with a column of quantities, if any.
void choose_labels(const Frame& frame, const std::vector<size_t>& candidates, ValueColumns& columns) {
  size_t best = none, quantity = none;
  std::tuple<bool, size_t, int> best_rank{false, 1, 9};
  for (const size_t column : candidates) {
    const std::string name = plain_name(frame.names[column]);
    const std::tuple rank{label_merit(name) > 0, distinct_cells(frame, column), label_merit(name)};
    if (std::get<1>(rank) < 2) continue;
    if (is_one_of(name, {"variable", "parameter", "element"})) {
      quantity = column;
    } else if (rank > best_rank) {
      std::tie(best, best_rank) = std::pair(column, rank);
    }
  }
  if (best != none) columns.labels = {best};
  if (best == none && columns.latitude != none && columns.longitude != none)
    columns.labels = {columns.latitude, columns.longitude};
  if (quantity != none) columns.labels.push_back(quantity);
}

}  // namespace

ValueColumns find_value_columns(const Frame& frame, const TimeColumns& time, bool repeats,
                                const std::vector<std::string>& asked) {
  ValueColumns columns;
  std::vector<size_t> candidates, unused;
  const bool psmsl = is_psmsl(frame);
  for (size_t column = 0; column < frame.width(); ++column) {
    const bool across = std::ranges::count(time.across, column, &TimeColumns::Across::column) > 0;
    if (time.roles[column] != Heading::other || across) continue;
    const std::string name = plain_name(frame.names[column]);
    const Census census = census_of(frame, column);
    if (census.numbers + census.words == 0 && name.empty()) continue;
    // "12 mm" and "(3.5)" are values that cannot be read, and must be reported as such.
    const bool text = census.words > census.numbers && (repeats || 2 * census.words_with_digits < census.words);
    const bool restates_time = heading_of(name) != Heading::other && name != "mm";
    if (std::ranges::count(asked, frame.names[column]) > 0 && time.across.empty()) {
      columns.values.push_back(column);
    } else if (is_one_of(name, {"lat", "latitude"})) {
      columns.latitude = column;
    } else if (is_one_of(name, {"lon", "long", "longitude"})) {
      columns.longitude = column;
    } else if (restates_time || is_bookkeeping(name) || is_fixed_height(frame, column, name) ||
               numbers_the_rows(frame, column) || (psmsl && column > 1)) {
      unused.push_back(column);
    } else if (text || label_merit(name) > 0) {
      candidates.push_back(column);
    } else {
      (time.across.empty() ? columns.values : unused).push_back(column);
    }
  }
  if (repeats) choose_labels(frame, candidates, columns);
  unused.insert(unused.end(), candidates.begin(), candidates.end());
  for (const size_t column : unused)
    if (std::ranges::count(columns.labels, column) == 0)
      columns.ignored.push_back(frame.names[column].empty() ? fmt::format("column {}", column + 1)
                                                            : frame.names[column]);
  name_columns(frame, columns);
  return columns;
}

}  // namespace eofcast::io
