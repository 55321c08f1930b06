#include "io/table/positions.hpp"

#include <algorithm>
#include <cmath>

#include "io/part.hpp"
#include "io/table/date_cells.hpp"
#include "io/table/header.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// CDT writes DAILY/ELEV.
Coordinate labelled(std::string_view cell) { return coordinate_of(cell.substr(cell.find('/') + 1)); }

/// The coordinate that a row's one label names, if the rest is mostly figures and has nothing of a time.
Coordinate coordinate_in(const Row& row) {
  Coordinate coordinate = Coordinate::other;
  size_t labels = 0, words = 0, figures = 0;
  for (const std::string& cell : row.cells) {
    if (row.comment || is_spelt_date(cell) || heading_of(cell) != Heading::other) return Coordinate::other;
    if (labelled(cell) != Coordinate::other) {
      coordinate = labelled(cell);
      ++labels;
    } else if (!means_missing(cell)) {
      ++(is_letter(cell.front()) ? words : figures);
    }
  }
  return labels == 1 && (words == 0 || words < figures) ? coordinate : Coordinate::other;
}

}  // namespace

Coordinate coordinate_of(std::string_view heading) {
  std::string name = plain_name(heading);
  if (name.ends_with('.') || name.ends_with(':')) name.pop_back();
  if (is_one_of(name, {"lat", "lats", "latitude", "latitud"})) return Coordinate::latitude;
  if (is_one_of(name, {"lon", "lons", "long", "longitude", "longitud"})) return Coordinate::longitude;
  const bool high = is_one_of(name, {"elev", "elv", "elevation", "alt", "altitude", "altitud"});
  return high ? Coordinate::elevation : Coordinate::other;
}

double parse_degrees(std::string_view cell, Coordinate coordinate) {
  const bool latitude = coordinate == Coordinate::latitude;
  const bool negative = cell.ends_with(latitude ? 'S' : 'W');
  if (negative || cell.ends_with(latitude ? 'N' : 'E')) cell = trim(cell.substr(0, cell.size() - 1));
  if (cell.ends_with("°")) cell.remove_suffix(2);
  const auto degrees = parse_either(cell);
  if (!degrees || std::abs(*degrees) > (latitude ? 90 : 360)) return missing_value;
  return negative ? -std::abs(*degrees) : *degrees;
}

PositionRows take_position_rows(std::vector<Row>& rows) {
  const auto placing = [](const Row& row) { return coordinate_in(row) != Coordinate::other; };
  const auto top_end = rows.begin() + std::min<std::ptrdiff_t>(std::ssize(rows), 200);
  const auto first = std::find_if(rows.begin(), top_end, placing), end = std::find_if_not(first, top_end, placing);
  if (first == end || end - first > 3 || end == rows.end()) return {};
  PositionRows positions;
  for (auto row = first; row != end; ++row) {
    if (coordinate_in(*row) == Coordinate::latitude) positions.latitude = *row;
    if (coordinate_in(*row) == Coordinate::longitude) positions.longitude = *row;
  }
  // Alone, such a label may be a station's name in the long layout.
  const bool paired = !positions.latitude.cells.empty() && !positions.longitude.cells.empty();
  if (!paired && (labelled(first->at(0)) == Coordinate::other || !is_date(end->at(0)))) return {};
  rows.erase(first, end);
  return paired ? positions : PositionRows{};
}

}  // namespace eofcast::io
