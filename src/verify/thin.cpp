#include "verify/thin.hpp"

#include <algorithm>

namespace eofcast {
namespace {

/// Rows and columns a stride apart. It passes through the first location, so that it never misses them all.
struct Lattice {
  size_t columns, stride, first_row, first_column;

  Lattice(const Space& space, size_t step)
      : columns(space.is_grid() ? space.grid.columns() : space.shape.back()),
        stride(step),
        first_row(space.cells[0] / columns % step),
        first_column(space.cells[0] % columns % step) {}

  bool holds(size_t cell) const {
    return cell / columns % stride == first_row && cell % columns % stride == first_column;
  }
};

Axis thin_axis(const Axis& axis, size_t first, size_t stride) {
  Axis result{axis.name, axis.units, {}};
  for (size_t i = first; i < axis.values.size(); i += stride) result.values.push_back(axis.values[i]);
  return result;
}

Grid thin_grid(const Grid& grid, const Lattice& lattice) {
  Grid result{.y = thin_axis(grid.y, lattice.first_row, lattice.stride),
              .x = thin_axis(grid.x, lattice.first_column, lattice.stride),
              .wraps = grid.wraps};
  for (size_t cell = 0; cell < grid.latitude.size(); ++cell)
    if (lattice.holds(cell)) {
      result.latitude.push_back(grid.latitude[cell]);
      result.longitude.push_back(grid.longitude[cell]);
    }
  return result;
}

}  // namespace

Thinned thin(const Space& space, size_t most) {
  most = std::max<size_t>(most, 1);
  Thinned result;
  if ((!space.is_grid() && space.shape.size() != 2) || space.size() <= most) {
    const size_t stride = (space.size() + most - 1) / most;
    for (size_t location = 0; location < space.size(); location += stride) result.locations.push_back(location);
    result.space = space.subset(result.locations);
    return result;
  }
  for (size_t stride = 2;; ++stride) {
    const Lattice lattice(space, stride);
    result.locations.clear();
    for (size_t location = 0; location < space.size() && result.locations.size() <= most; ++location)
      if (lattice.holds(space.cells[location])) result.locations.push_back(location);
    if (result.locations.size() > most) continue;
    result.space = space.subset(result.locations);
    if (!space.is_grid()) return result;
    result.space.grid = thin_grid(space.grid, lattice);
    for (size_t& cell : result.space.cells)
      cell = cell / lattice.columns / stride * result.space.grid.columns() + cell % lattice.columns / stride;
    return result;
  }
}

}  // namespace eofcast
