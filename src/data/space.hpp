#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/archive.hpp"

namespace eofcast {

/// Inclusive bounds in degrees. It runs eastward from `west` to `east`, around the circle if need be, so that
/// 170 to -170 and 170 to 190 are the same box.
struct Box {
  double south = -90, north = 90, west = 0, east = 360;
  bool contains(double latitude, double longitude) const;
};

/// One dimension of a grid, under the source's own name.
struct Axis {
  std::string name;
  std::string units;
  std::vector<double> values;
};

/// A rectangle of cells, land included. On a latitude-longitude grid, y is latitude and x is longitude; both
/// ascend, and neighbouring columns are neighbours on the globe.
struct Grid {
  Axis y, x;
  /// Curvilinear and projected grids only: the position of every cell, row by row.
  std::vector<double> latitude, longitude;
  /// Whether the last column touches the first.
  bool wraps = false;

  size_t rows() const { return y.values.size(); }
  size_t columns() const { return x.values.size(); }
  bool curvilinear() const { return !latitude.empty(); }
};

/// The locations of a record: some cells of a grid, named stations, or the points of snapshots.
struct Space {
  Grid grid;
  /// Grids: row * columns + column of each location, ascending. Snapshots: its place in the flattened array.
  std::vector<size_t> cells;
  /// Stations, and the indices of points.
  std::vector<std::string> names;
  /// Of each location, in degrees; empty where the source does not say.
  std::vector<double> latitude, longitude;
  /// Relative area of each location, in any unit; 1 for stations.
  std::vector<double> weight;
  /// Snapshots only: the lengths of the axes after time.
  std::vector<size_t> shape = {};

  static Space of_points(std::vector<size_t> shape);
  static Space of_stations(std::vector<std::string> names);
  /// Cells of a latitude-longitude grid, weighted by the cosine of latitude.
  static Space of_grid(std::vector<double> latitudes, std::vector<double> longitudes, std::vector<size_t> cells);

  size_t size() const { return weight.size(); }
  bool is_grid() const { return !grid.x.values.empty(); }
  Space subset(std::span<const size_t> locations) const;
  std::vector<size_t> locations_in(const Box& box) const;

  Archive save() const;
  static Space load(const Archive& archive);
};

/// Finds the locations of a grid by their offset from each other.
class Neighbours {
 public:
  static constexpr size_t none = static_cast<size_t>(-1);

  explicit Neighbours(const Space& space);
  /// The location some rows and columns away, or `none` on land and off the grid.
  size_t at(size_t location, int rows, int columns) const;

 private:
  long rows_, columns_;
  bool wraps_;
  std::vector<size_t> cells_, location_of_cell_;
};

/// A named set of locations whose area mean is forecast and scored, such as Niño 3.4.
struct Region {
  std::string name;
  std::vector<size_t> locations;
};

/// The weighted mean of the values that are not missing, or `missing_value`.
float region_mean(std::span<const float> values, const Space& space, const Region& region);

}  // namespace eofcast
