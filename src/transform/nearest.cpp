#include "transform/nearest.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "transform/position_index.hpp"

namespace eofcast {
namespace {

/// A position counts as within a cell up to this far from its centre, in half cells, which allows for rounding.
constexpr double cell_reach = 1.1;

/// The index of the value of an axis that lies within half a cell of a position, if any.
size_t cell_along(const std::vector<double>& axis, double position, bool circular) {
  const double reach = axis.size() > 1 ? (axis.back() - axis.front()) / static_cast<double>(axis.size() - 1) / 2 : 0;
  if (circular) position -= 360 * std::floor((position - axis.front() + reach) / 360);
  size_t index = std::ranges::lower_bound(axis, position) - axis.begin();
  if (index == axis.size() || (index > 0 && position - axis[index - 1] <= axis[index] - position)) --index;
  return std::abs(axis[index] - position) <= cell_reach * reach + 1e-4 ? index : Neighbours::none;
}

size_t cell_of_rectangle(const Grid& grid, double latitude, double longitude) {
  const size_t row = cell_along(grid.y.values, latitude, false), column = cell_along(grid.x.values, longitude, true);
  return row == Neighbours::none || column == Neighbours::none ? Neighbours::none : row * grid.columns() + column;
}

/// Finds the cells of a curvilinear grid by position.
class CurvedCells {
 public:
  explicit CurvedCells(const Grid& grid) : grid_(grid), index_(grid.latitude, grid.longitude) {}

  size_t at(double latitude, double longitude) const {
    for (const PositionIndex::Found& cell : index_.nearest(latitude, longitude, 1))
      if (distance(cell.location, latitude, longitude) <= reach(cell.location)) return cell.location;
    return Neighbours::none;
  }

 private:
  /// In degrees of a great circle.
  double distance(size_t cell, double latitude, double longitude) const {
    constexpr double radian = std::numbers::pi / 180;
    const double north = std::sin((grid_.latitude[cell] - latitude) * radian / 2);
    const double east = std::sin((grid_.longitude[cell] - longitude) * radian / 2);
    const double narrowing = std::cos(latitude * radian) * std::cos(grid_.latitude[cell] * radian);
    return 2 * std::asin(std::sqrt(std::clamp(north * north + narrowing * east * east, 0.0, 1.0))) / radian;
  }

  /// From a cell's centre to its corner.
  double reach(size_t cell) const {
    const auto side = [&](size_t position, size_t count, size_t stride) {
      const size_t other = count < 2 ? cell : position > 0 ? cell - stride : cell + stride;
      return std::fmax(distance(cell, grid_.latitude[other], grid_.longitude[other]), 0);
    };
    const size_t columns = grid_.columns();
    return cell_reach * std::hypot(side(cell / columns, grid_.rows(), columns), side(cell % columns, columns, 1)) / 2;
  }

  const Grid& grid_;
  PositionIndex index_;
};

}  // namespace

std::vector<size_t> nearest_places(const Space& source, const Space& target) {
  std::vector<size_t> nearest(target.size(), Neighbours::none);
  std::map<std::string, size_t> stations;
  for (size_t place = 0; place < source.names.size(); ++place) stations[source.names[place]] = place;
  for (size_t place = 0; place < target.names.size(); ++place)
    if (stations.contains(target.names[place])) nearest[place] = stations[target.names[place]];
  const CurvedCells curved(source.grid);
  for (size_t place = 0; source.is_grid() && place < target.latitude.size(); ++place) {
    const double latitude = target.latitude[place], longitude = target.longitude[place];
    const size_t cell = source.grid.curvilinear() ? curved.at(latitude, longitude)
                                                  : cell_of_rectangle(source.grid, latitude, longitude);
    const auto found = std::ranges::lower_bound(source.cells, cell);
    if (found != source.cells.end() && *found == cell) nearest[place] = found - source.cells.begin();
  }
  if (std::ranges::all_of(nearest, [](size_t place) { return place == Neighbours::none; })) nearest.clear();
  return nearest;
}

}  // namespace eofcast
