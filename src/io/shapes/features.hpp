#pragma once

#include <string>
#include <utility>
#include <vector>

#include "data/shape.hpp"

namespace eofcast::io {

/// One outline of a file, before it has a name.
struct ShapeFeature {
  std::vector<std::vector<Position>> lines;
  bool is_polygon = true;
  /// Names and values, in the file's order.
  std::vector<std::pair<std::string, std::string>> attributes = {};
};

/// Attributes are read only if they are wanted, since their text may not be readable.
std::vector<ShapeFeature> read_shapefile(const std::string& path, bool with_attributes);
std::vector<ShapeFeature> read_geojson(const std::string& path);
/// A country's states, or else its own outline.
std::vector<ShapeFeature> read_chart_of_the_world(const std::string& path, const std::string& country, bool states);

}  // namespace eofcast::io
