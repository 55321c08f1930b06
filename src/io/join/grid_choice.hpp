#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// Two coordinates closer than this, in degrees, are the same: one may be in single precision, or rounded.
inline constexpr double same_degrees = 1e-3;

/// The locations that a box takes from a layout.
struct CellChoice {
  Space space;
  /// For each location, its cell in the layout.
  std::vector<size_t> cells;
};

/// A regular grid comes out with both axes ascending. Throws a `DataError` if the box holds no location.
CellChoice choose_from(const Layout& layout, const std::optional<Box>& box, const std::string& path);

/// The index of the value nearest to each of `wanted`, or `none` if it is further than `tolerance`.
std::vector<size_t> nearest_indices(const std::vector<double>& values, const std::vector<double>& wanted,
                                    double tolerance, bool circular);

/// "89 x 180 cells, latitude -88 to 88, longitude 0 to 358".
std::string describe(const Space& space);

}  // namespace eofcast::io
