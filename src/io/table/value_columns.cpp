#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "io/missing_codes.hpp"
#include "io/table/columns.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// After the time, where values stand, a column must keep up a pattern for this many rows to be no measurement.
constexpr size_t convincing_rows = 30;

/// What a column's cells are like.
struct Census {
  size_t numbers = 0, words = 0, words_with_digits = 0, traces = 0, runs = 0;
  /// The numbers that are one more than the one above.
  size_t counts = 0;
  double most = 0;
  /// Whether all its numbers are whole and not negative, and whether each of its cells comes in one run of lines.
  bool natural = true, in_runs = false;

  Census(const TableBody& frame, size_t column) {
    double before = missing_value;
    for (const Row& row : frame.rows) {
      const std::string_view cell = row.at(column);
      const double number = parse_either(cell).value_or(missing_value);
      runs += &row == frame.rows.data() || cell != (&row - 1)->at(column);
      counts += number == std::exchange(before, number) + 1;
      if (!std::isnan(number) || looks_numeric(cell)) {
        ++numbers;
        natural &= number >= 0 && number == std::floor(number);
        most = std::max(most, number);
      } else if (frame.is_known_word(cell)) {
        traces += means_trace(cell);
      } else {
        ++words;
        words_with_digits +=
            matches(std::string(cell), "[0-9]*|[(<>~-][0-9]*") && !parse_date(cell) && !parse_clock(cell);
      }
    }
    if (numbers == 0) words += traces;  // without numbers beside it, T is a flag
    in_runs = 2 * runs * std::max<size_t>(frame.values_a_line, 1) <= frame.rows.size() &&
              runs == frame.distinct(column).size();
  }
};

/// MN, ID, Lon and WY may also be stations, and then their numbers cannot be what the heading suggests.
bool is_as_headed(const TableBody& frame, size_t column, const Census& census, bool placed, bool repeats) {
  const ColumnRole role = frame.role(column);
  const std::string name = plain_name(frame.names[column]);
  if (name == "mm" || role == ColumnRole::other) return false;
  if (name == "wy") return census.natural && census.most > 1700;
  if (is_time(role))
    return name.size() > 3 || (census.natural && census.most <= (role == ColumnRole::month ? 12 : 2400));
  if (role == ColumnRole::row_number) return census.natural && (column < frame.anchor || name.starts_with("unnamed"));
  // A station's height, unlike the sea's, stays with its position.
  if (role == ColumnRole::height)
    return placed && (repeats ? 20 * frame.distinct(column).size() : 20 * (census.runs - 1)) < frame.rows.size();
  if (role >= ColumnRole::quantity || role == ColumnRole::elevation || (placed && role <= ColumnRole::longitude))
    return true;
  return repeats || census.numbers == 0 || census.words > 0 || census.in_runs ||
         census.counts + 1 == frame.rows.size() ||
         (census.natural && (column < frame.anchor || (role >= ColumnRole::code && name != "id")));
}

/// Under a heading that tells nothing: `other` for values, and `code` for what might tell stations apart.
ColumnRole role_by_cells(const TableBody& frame, size_t column, const Census& census, bool repeats) {
  const std::string name = plain_name(frame.names[column]);
  const size_t rows = frame.rows.size();
  const bool leads = column < frame.anchor;
  // "12 mm" and "(3.5)" are values that cannot be read, and must be reported as such.
  if (census.words > census.numbers && (repeats || 2 * census.words_with_digits < census.words))
    return ColumnRole::code;
  if (frame.is_unfolded())
    return leads && census.natural && (!name.empty() || frame.anchor == 1) ? ColumnRole::code : ColumnRole::flag;
  if (name.empty() && census.numbers + census.words == 0) return ColumnRole::flag;
  // Q_RR or QRR beside RR, with grades of one digit.
  const auto graded = [&](const std::string& other) {
    return !other.empty() && plain_name(other) == trim(name.substr(1));
  };
  if (name.starts_with('q') && census.natural && census.most <= 9 && std::ranges::any_of(frame.names, graded))
    return ColumnRole::flag;
  if (!census.natural || census.numbers < rows || (!leads && rows < convincing_rows)) return ColumnRole::other;
  // Frames that were joined or filtered leave row numbers that restart or skip.
  if (name.empty() && frame.has_header() && (leads || 2 * census.counts > rows)) return ColumnRole::row_number;
  if (rows > 2 && 10 * census.counts >= (leads ? 8 : 9) * (rows - 1)) return ColumnRole::row_number;
  const bool numbered = rows > 2 && census.most >= (leads ? 100 : 1000) && (leads ? census.in_runs : census.runs == 1);
  return numbered && !is_usual_code(static_cast<float>(census.most)) ? ColumnRole::code : ColumnRole::other;
}

std::vector<size_t> find_labels(const TableBody& frame, const Columns& columns, const std::vector<Census>& census) {
  std::vector<size_t> key = columns.of_time(), labels;
  const size_t quantity = columns.find(ColumnRole::quantity),
               id = std::min(columns.find(ColumnRole::id), columns.find(ColumnRole::station));
  if (quantity != none && census[quantity].runs > 1) key.push_back(quantity);
  const size_t repeats = frame.repeats(key);
  // The best named of those that tell most stations apart. Where no time repeats, stations may still follow one
  // another; but an "id" may as well number the rows, and one ID under two names is a station that was renamed.
  std::pair best(size_t{1}, ColumnRole::other);
  for (const size_t column : columns.all(ColumnRole::id, ColumnRole::name)) {
    const std::set<std::string> cells = frame.distinct(column);
    const bool in_turn = (id == none || census[id].runs > 1) && !cells.contains("") &&
                         (census[column].in_runs || (column == id && plain_name(frame.names[id]) != "id"));
    const std::pair rank(cells.size(), columns.roles[column]);
    if ((repeats > 0 || in_turn) && rank > best) std::tie(labels, best) = std::pair(std::vector{column}, rank);
  }
  // Under any other heading, stations must be why many times repeat. A remark on a few corrected rows is no station.
  for (size_t column = 0; column < frame.width() && labels.empty() && 4 * repeats >= frame.rows.size(); ++column) {
    key.push_back(column);
    if (columns.roles[column] == ColumnRole::code && 10 * frame.repeats(key) < repeats) labels = {column};
    key.pop_back();
  }
  if (labels.empty() && repeats > 0) labels = columns.all(ColumnRole::latitude, ColumnRole::longitude);
  if (labels.empty() && frame.is_unfolded() && frame.anchor + 2 == frame.width()) labels = {0};
  if (key.back() == quantity) labels.push_back(quantity);
  return labels;
}

}  // namespace

void find_value_columns(TableBody& frame, Columns& columns, const Source& source) {
  const auto headed = [&](ColumnRole role) { return std::ranges::count(frame.names, role, role_of) > 0; };
  const size_t times = frame.rows.size() - frame.repeats(columns.of_time());
  const bool placed = headed(ColumnRole::latitude) && headed(ColumnRole::longitude),
             repeats = times < frame.rows.size();
  const std::vector<size_t> free = columns.all(ColumnRole::other, ColumnRole::other);
  std::vector<size_t> asked =
      frame.is_unfolded() ? std::vector{frame.width() - 1} : frame.columns_named(source.value_columns, "value_columns");
  columns.labels = frame.columns_named(source.station_column, "station_column");
  std::vector<Census> census;
  for (size_t column = 0; column < frame.width(); ++column) census.emplace_back(frame, column);
  for (const size_t column : free) {
    ColumnRole& role = columns.roles[column];
    const bool as_headed = is_as_headed(frame, column, census[column], placed, repeats);
    role = as_headed                                       ? frame.role(column)
           : free.size() == 1 && census[column].words == 0 ? ColumnRole::other
                                                           : role_by_cells(frame, column, census[column], repeats);
    columns.guessed |= !as_headed && role != ColumnRole::other && census[column].numbers > 0;
    if (is_time(role) || (role <= ColumnRole::longitude && !placed) || (role == ColumnRole::other && !asked.empty()))
      role = ColumnRole::flag;
    if (role == ColumnRole::other && std::ranges::count(columns.labels, column) > 0) role = ColumnRole::code;
    if (std::ranges::count(asked, column) > 0 ||
        (asked.empty() && std::ranges::count(source.variable, frame.names[column]) > 0))
      role = ColumnRole::other;
  }
  // What differs on every line, though times repeat and there are several, names the line and not a station.
  const size_t each = std::max<size_t>(frame.values_a_line, 1);
  for (const size_t column : columns.all(ColumnRole::code, ColumnRole::id))
    if (repeats && times > each && frame.distinct(column).size() * each == frame.rows.size())
      columns.roles[column] = ColumnRole::flag;
  if (columns.labels.empty()) columns.labels = find_labels(frame, columns, census);
  const size_t stations = frame.rows.size() - frame.repeats(columns.labels);
  for (const size_t column : columns.all(ColumnRole::code, ColumnRole::name))
    if (frame.distinct(column).size() > stations) columns.roles[column] = ColumnRole::flag;
  std::vector<std::string> ignored;
  for (const size_t column : columns.all(ColumnRole::elevation, ColumnRole::flag))
    if (std::ranges::count(columns.labels, column) == 0 && census[column].numbers + census[column].words > 0)
      ignored.push_back(frame.title(column));
  if (!columns.has(ColumnRole::other))
    throw DataError("{}: found no column of numbers beside the dates{}", frame.path,
                    ignored.empty() ? "" : ", only " + listed(ignored) + "; name one with `value_columns`");
  if (!ignored.empty())
    frame.notes.push_back(fmt::format("These columns are not read as values: {}.", listed(ignored)));
}

}  // namespace eofcast::io
