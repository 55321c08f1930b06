#include <algorithm>

#include "io/table/frame.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

bool is_unit(const std::string& cell) {
  return matches(lower_case(cell), "(*|[[]*|deg*|°*|yyyy-*|mm|cm|m|k|%|utc|mm/day|hpa|-|unit|units|days|hours|m/s");
}

std::ptrdiff_t filled(const Row& row) { return std::ssize(row.cells) - std::ranges::count(row.cells, ""); }

bool names_time(std::string_view cell, const TableBody& frame) {
  return is_time(frame.producer->role(cell)) || std::ranges::count(frame.time_keys, cell, &TimeKey::column) > 0;
}

bool could_name(const Row& row, const TableBody& frame) {
  const size_t count = row.cells.size();
  if (count + 1 < frame.width() || (frame.separator == ' ' && count > frame.width())) return false;
  if (row.cells[0].starts_with("```") || row.cells[0].starts_with("sep=")) return false;
  const bool timed = std::ranges::any_of(row.cells, [&](const std::string& cell) { return names_time(cell, frame); });
  const bool title = filled(row) == 1 && !row.cells[0].empty() && count > 1;
  return row.comment ? timed && count == frame.width() : timed || !title;
}

/// Between blanks, a row of units has no cell under a heading without a unit.
bool gives_units(const Row& row, const Row& above, const TableBody& frame) {
  const bool timed = names_time(above.at(frame.anchor), frame),
             in_units = 2 * std::ranges::count_if(row.cells, is_unit) >= filled(row);
  if (!could_name(above, frame) || filled(above) < filled(row) || std::ranges::any_of(above.cells, is_spelt_date))
    return false;
  if (row.cells.size() != above.cells.size()) return frame.separator == ' ' && timed && in_units;
  return timed || (in_units && !names_time(row.at(frame.anchor), frame));
}

/// Fewer units than names belong to the columns after the time, if they are enough for those.
void take_units(const std::vector<std::string>& units, TableBody& frame) {
  const auto timed = std::ranges::find_if_not(frame.names, is_time, role_of) - frame.names.begin();
  if (units.size() != frame.width() && timed + units.size() != frame.width()) return;
  frame.units.resize(frame.width() - units.size());
  frame.units.insert(frame.units.end(), units.begin(), units.end());
}

/// The coordinate that a row's one label names, if the rest is mostly figures. CDT writes DAILY/ELEV.
ColumnRole coordinate_in(const Row& row) {
  ColumnRole coordinate = ColumnRole::other;
  size_t labels = 0, words = 0, figures = 0;
  for (const std::string_view cell : row.cells) {
    const ColumnRole role = role_of(cell.substr(cell.find('/') + 1));
    if (row.comment || is_time(role) || is_spelt_date(cell)) return ColumnRole::other;
    if (role <= ColumnRole::height) {
      coordinate = role;
      ++labels;
    } else if (!means_missing(cell)) {
      ++(is_letter(cell.front()) ? words : figures);
    }
  }
  return labels == 1 && (words == 0 || words < figures) ? coordinate : ColumnRole::other;
}

}  // namespace

std::vector<std::string> read_header(std::span<const Row> above, const Row& first, TableBody& frame) {
  const auto is_rule = [](const std::string& cell) { return cell.find_first_not_of("-=_+:") == cell.npos; };
  size_t width = frame.width();
  std::vector<std::string> header;
  for (; !above.empty() && header.empty(); above = above.first(above.size() - 1)) {
    const Row& row = above.back();
    if (std::ranges::all_of(row.cells, is_rule)) continue;
    if (above.size() > 1 && gives_units(row, above[above.size() - 2], frame)) {
      header = frame.names = above[above.size() - 2].cells;
      take_units(row.cells, frame);
    } else if (could_name(row, frame)) {
      header = frame.names = row.cells;
    } else if (!row.comment) {
      break;
    }
  }
  // R leaves the first column without a name, and a blank may split a date from its time.
  if (std::vector<std::string>& names = frame.names; names.size() + 1 == width) {
    const bool anchor_named = names_time(names[std::min(frame.anchor, names.size() - 1)], frame);
    if (parse_clock(first.at(frame.anchor + 1)) && anchor_named) {
      names.insert(names.begin() + static_cast<std::ptrdiff_t>(frame.anchor) + 1, "time");
    } else if (names_time(names[0], frame) ? frame.anchor == 1 : !anchor_named) {
      names.insert(names.begin(), "");
    } else if (frame.anchor < names.size()) {
      width = names.size();
    }
  }
  frame.names.resize(std::max(width, frame.width()));
  frame.units.resize(frame.width());
  return header;
}

void take_position_rows(std::vector<Row>& rows, TableBody& frame) {
  const auto placing = [](const Row& row) { return coordinate_in(row) != ColumnRole::other; };
  const auto top_end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(rows.size(), most_rows_above_data));
  const auto first = std::find_if(rows.begin(), top_end, placing), end = std::find_if_not(first, top_end, placing);
  if (first == end || end - first > 3 || end == rows.end()) return;
  const auto latitudes = std::ranges::find(first, end, ColumnRole::latitude, coordinate_in);
  const auto longitudes = std::ranges::find(first, end, ColumnRole::longitude, coordinate_in);
  const bool paired = latitudes != end && longitudes != end;
  if (paired) std::tie(frame.latitudes, frame.longitudes) = std::pair(*latitudes, *longitudes);
  // Alone, such a label may be a station's name in the long layout.
  if (paired || (!is_date(first->at(0)) && is_date(end->at(0)))) rows.erase(first, end);
}

}  // namespace eofcast::io
