#pragma once

#include <string>
#include <vector>

#include "data/shape.hpp"

namespace eofcast::io {

struct ShapeChoice {
  /// Districts must be polygons, and have names. Borders may be lines too.
  bool districts = false;
  /// The attribute that names a district; empty for the first that tells the most of them apart.
  std::string attribute = {};
  /// For the Digital Chart of the World: the ISO code of the country whose states or outline to take.
  std::string country = {};
};

struct ShapeSet {
  std::vector<Shape> shapes;
  /// Whose they are, if the format tells.
  std::string credit = {};
  std::vector<std::string> notes = {};
};

/// Reads a shapefile, GeoJSON or GMT's dcw-gmt.nc, into degrees. Throws `DataError` or `UsageError`.
ShapeSet read_shapes(const std::string& path, const ShapeChoice& choice);

}  // namespace eofcast::io
