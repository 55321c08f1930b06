#pragma once

#include <string_view>
#include <vector>

#include "io/table/cells.hpp"

namespace eofcast::io {

enum class Coordinate { other, latitude, longitude, elevation };
/// What a heading says of a station's place.
Coordinate coordinate_of(std::string_view heading);

/// Reads "-1.5", "1,5" and "1.5 S". Missing if it is not on the globe.
double parse_degrees(std::string_view cell, Coordinate coordinate);

/// The rows that CPT 9 and CDT put under the stations' names; without cells if there are none.
struct PositionRows {
  Row latitude, longitude;
};

/// Takes those rows, and one of elevations, out of a sheet.
PositionRows take_position_rows(std::vector<Row>& rows);

}  // namespace eofcast::io
