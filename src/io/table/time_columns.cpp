#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/table/columns.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"
#include "io/time/time_units.hpp"

namespace eofcast::io {
namespace {

/// In the order of `ColumnRole`: the words of `time_columns`, and from the month on the largest number that each may
/// be.
constexpr std::string_view role_words =
    "date year start_year end_year water_year season month dekad pentad day day_of_year hour minute second";
constexpr std::array largest = {12, 36, 73, 31, 366, 24, 59, 59};
constexpr std::array usual_order = {ColumnRole::month, ColumnRole::day, ColumnRole::hour, ColumnRole::minute,
                                    ColumnRole::second};

constexpr std::string_view spreadsheet_days = "days since 1899-12-30", modified_julian_days = "days since 1858-11-17";

/// Nearly all, so that one mistyped cell is reported by its line and does not change the layout.
template <class Test>
bool holds(const TableBody& frame, size_t column, Test test) {
  const auto passes = std::ranges::count_if(frame.rows, [&](const Row& row) { return bool(test(row.at(column))); });
  return 10 * passes >= 9 * std::ssize(frame.rows);
}

bool counts(const TableBody& frame, size_t column, int least, int most) {
  return holds(frame, column, [&](std::string_view cell) {
    const double number = to_number(cell).value_or(-1);
    return number >= least && number <= most && number == static_cast<int>(number);
  });
}

bool fits(const TableBody& frame, size_t column, ColumnRole role) {
  if (role == ColumnRole::season) return holds(frame, column, parse_season);
  if (role == ColumnRole::hour && holds(frame, column, parse_clock)) return true;
  if (counts(frame, column, role < ColumnRole::hour,
             largest[static_cast<int>(role) - static_cast<int>(ColumnRole::month)]))
    return true;
  const auto months = role == ColumnRole::month ? months_among(frame.distinct(column)) : std::map<std::string, int>{};
  return holds(frame, column, [&](std::string_view cell) { return months.contains(std::string(cell)); });
}

/// A column of no stated role takes the next in the usual order.
void take_stated(const TableBody& frame, Columns& time) {
  ColumnRole role = time.roles[frame.anchor];
  for (const auto& [name, stated, units] : frame.time_keys) {
    const size_t column =
        to_count(name) == frame.anchor + 1 ? frame.anchor : frame.columns_named({name}, "time_columns")[0];
    if (column == frame.anchor) {
      time.time_units = units;
      if (is_year(stated)) time.year_naming = stated;
      if (is_year(stated) || !units.empty())
        role = time.roles[column] = units.empty() ? ColumnRole::year : ColumnRole::date;
      continue;
    }
    const auto* const next = std::ranges::upper_bound(usual_order, role == ColumnRole::date ? ColumnRole::day : role);
    role = stated >= ColumnRole::season && is_time(stated) && !time.has(stated) ? stated
           : next == usual_order.end()                                          ? role
                                                                                : *next;
    if (time.has(role) || (time.has(ColumnRole::date) && role < ColumnRole::hour))
      throw UsageError("`time_columns`: '{}' has no part in the time that the others leave open", name);
    time.roles[column] = role;
  }
}

void take_headed(const TableBody& frame, Columns& time) {
  const bool dated = time.roles[frame.anchor] == ColumnRole::date;
  for (size_t column = 0; column < frame.width(); ++column) {
    const std::string name = plain_name(frame.names[column]);
    const ColumnRole headed = frame.role(column);
    std::vector<ColumnRole> roles = {headed};
    if (headed == ColumnRole::day) roles.push_back(ColumnRole::day_of_year);
    if (headed == ColumnRole::month) roles.push_back(ColumnRole::season);
    if (headed == ColumnRole::date && time.has(ColumnRole::month)) roles = {ColumnRole::day, ColumnRole::hour};
    if (column > 0 && time.roles[column - 1] == ColumnRole::hour && matches(name, "mm|min|mn|mi"))
      roles = {ColumnRole::minute};
    if (dated && headed != ColumnRole::flag && holds(frame, column, parse_clock)) roles = {ColumnRole::hour};
    // "mm" also heads rainfall.
    if (column == frame.anchor || (name == "mm" && roles[0] == ColumnRole::month && frame.repeats(time.of_time()) == 0))
      continue;
    for (const ColumnRole role : roles)
      if (role >= (dated ? ColumnRole::hour : ColumnRole::season) && is_time(role) &&
          time.roles[column] == ColumnRole::other && !time.has(role) && fits(frame, column, role))
        time.roles[column] = role;
  }
}

/// Without known headings: a season beside the year, or the usual parts after it for as long as many times repeat.
void take_by_position(const TableBody& frame, Columns& time) {
  const auto is_free = [&](size_t column) {
    return column < frame.width() && frame.role(column) == ColumnRole::other && !parse_season(frame.names[column]);
  };
  for (const size_t column : {frame.anchor - 1, frame.anchor + 1})
    if (is_free(column) && time.of_time().size() == 1 && fits(frame, column, ColumnRole::season))
      time.roles[column] = holds(frame, column, month_number) ? ColumnRole::month : ColumnRole::season;
  std::vector<size_t> key = time.of_time();
  // They come before the year if the first column goes through the months, or through more days than that.
  const bool backward = key.size() == 1 && frame.anchor > 0 && frame.anchor < 3 && !frame.has_header() &&
                        fits(frame, 0, ColumnRole::day) && frame.distinct(0).size() > 10 + frame.anchor;
  size_t column = backward ? frame.anchor - 1 : key.back() + 1;
  for (size_t other = 0; other < frame.width(); ++other)
    if (frame.role(other) >= ColumnRole::code && frame.role(other) <= ColumnRole::quantity) key.push_back(other);
  for (const ColumnRole role : usual_order) {
    if (time.has(role)) continue;
    if (time.has(ColumnRole::season) || !is_free(column) || column + 1 == frame.width() || !fits(frame, column, role))
      return;
    // Under a heading, a few small numbers may as well be stations.
    if (role == ColumnRole::month && frame.has_header() && frame.distinct(column).size() < 12) return;
    // Monthly values may be dated by a day that never changes.
    const bool fixed_day =
        role == ColumnRole::day && !frame.has_header() && frame.repeats({column}) + 1 == frame.rows.size();
    if (!fixed_day && 4 * frame.repeats(key) < frame.rows.size()) return;
    key.push_back(column);
    time.roles[backward ? column-- : column++] = role;
  }
}

/// What dates that are plain numbers count; nothing if they spell a date or a year.
std::string find_units(const TableBody& frame) {
  const auto within = [&](double least, double most) {
    return holds(frame, frame.anchor, [&](std::string_view cell) {
      const double number = parse_either(cell).value_or(0);
      return number >= least && number < most;
    });
  };
  if (within(1e8, 5e12) && !holds(frame, frame.anchor, parse_date) && !within(1e10, 1e11))
    return within(1e11, 5e12) ? "milliseconds since 1970-01-01" : "seconds since 1970-01-01";
  if (!within(3000, 1e5)) return "";
  if (frame.mentions("*modified julian*|*[ (]mjd[ )]*")) return std::string(modified_julian_days);
  // 50,000 is in 2036 to a spreadsheet, but in 1995 as a Modified Julian Date.
  const bool far_ahead =
      std::ranges::any_of(frame.rows, [&](const Row& row) { return parse_either(row.at(frame.anchor)) > 50'000; });
  if (plain_name(frame.names[frame.anchor]).starts_with("dat") && !far_ahead) return std::string(spreadsheet_days);
  throw DataError(R"({0}: the dates count days; add `time_columns = "{1} = {2}"` for a spreadsheet's, or )"
                  R"(`time_columns = "{1} = {3}"` for Modified Julian Dates)",
                  frame.path, frame.title(frame.anchor), spreadsheet_days, modified_julian_days);
}

}  // namespace

std::vector<TimeKey> parse_time_keys(const std::vector<std::string>& entries) {
  std::vector<TimeKey> keys;
  for (const std::string_view entry : entries) {
    const size_t equals = entry.rfind('=');
    TimeKey& key = keys.emplace_back(TimeKey{std::string(trim(entry.substr(0, equals))), role_of(entry)});
    if (equals == entry.npos) continue;
    const std::string_view word = trim(entry.substr(equals + 1));
    const std::vector<std::string_view> words = split(role_words);
    if (are_time_units(word)) key.units = word;
    key.role =
        key.units.empty() ? static_cast<ColumnRole>(std::ranges::find(words, word) - words.begin()) : ColumnRole::date;
    if (!is_time(key.role))
      throw UsageError("`time_columns`: expected 'days since 1900-01-01' or one of {}; found '{}'", role_words, word);
  }
  return keys;
}

size_t Columns::find(ColumnRole role) const {
  const auto found = std::ranges::find(roles, role);
  return found == roles.end() ? none : static_cast<size_t>(found - roles.begin());
}

std::vector<size_t> Columns::all(ColumnRole first, ColumnRole last) const {
  std::vector<size_t> found;
  for (size_t column = 0; column < roles.size(); ++column)
    if (roles[column] >= first && roles[column] <= last) found.push_back(column);
  return found;
}

std::vector<std::string> Columns::time_keys(const TableBody& frame) const {
  std::vector<std::string> entries;
  for (const size_t column : of_time()) {
    const ColumnRole role = roles[column] == ColumnRole::year ? year_naming : roles[column];
    const std::string_view word =
        role == ColumnRole::date && !time_units.empty() ? time_units : split(role_words)[static_cast<size_t>(role)];
    if (frame.is_unfolded() && column + 2 == frame.width()) continue;
    entries.push_back(frame.title(column));
    if (role_of(frame.names[column]) != role || word == time_units) entries.back().append(" = ").append(word);
  }
  return entries;
}

Columns find_time_columns(const TableBody& frame) {
  Columns time{std::vector(frame.width(), ColumnRole::other)};
  const bool headed = is_year(frame.role(frame.anchor));
  if (headed) time.year_naming = frame.role(frame.anchor);
  time.roles[frame.anchor] = counts(frame, frame.anchor, headed ? 0 : 1000, 9999) ? ColumnRole::year : ColumnRole::date;
  (frame.time_keys.empty() ? take_headed : take_stated)(frame, time);
  const std::vector<ColumnRole> known = time.roles;
  if (frame.time_keys.empty() && time.all(ColumnRole::season, ColumnRole::day_of_year).empty() &&
      time.has(ColumnRole::year))
    take_by_position(frame, time);
  if (time.time_units.empty() && time.has(ColumnRole::date)) time.time_units = find_units(frame);
  time.guessed = time.roles != known || !time.time_units.empty();
  return time;
}

}  // namespace eofcast::io
