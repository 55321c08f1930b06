#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "io/geometry.hpp"
#include "io/join/places.hpp"

namespace eofcast::io {
namespace {

Axis coarse_axis(const Axis& axis, size_t factor) {
  Axis coarse{axis.name, axis.units};
  for (size_t first = 0; first < axis.values.size(); first += factor) {
    const size_t count = std::min(factor, axis.values.size() - first);
    const double* values = axis.values.data() + first;
    coarse.values.push_back(std::accumulate(values, values + count, 0.0) / static_cast<double>(count));
  }
  return coarse;
}

size_t block_of(size_t cell, const Grid& fine, const Grid& coarse, size_t factor) {
  return cell / fine.columns() / factor * coarse.columns() + cell % fine.columns() / factor;
}

Grid coarse_grid(const Grid& fine, size_t factor) {
  Grid grid{.y = coarse_axis(fine.y, factor), .x = coarse_axis(fine.x, factor), .wraps = fine.wraps};
  if (!fine.curvilinear()) return grid;
  std::vector<Point> sums(grid.rows() * grid.columns());
  for (size_t cell = 0; cell < fine.latitude.size(); ++cell) {
    const Point point = point_at(fine.latitude[cell], fine.longitude[cell]);
    if (std::isnan(point[0])) continue;
    Point& sum = sums[block_of(cell, fine, grid, factor)];
    sum = {sum[0] + point[0], sum[1] + point[1], sum[2] + point[2]};
  }
  for (const Point& sum : sums) {
    grid.latitude.push_back(latitude_of(sum));
    grid.longitude.push_back(longitude_of(sum));
  }
  return grid;
}

}  // namespace

void coarsen(Places& places, size_t factor) {
  const Space& fine = places.space;
  if (!fine.is_grid()) throw UsageError("`coarsen` needs a grid, and the data are stations");
  Space space{coarse_grid(fine.grid, factor)};
  const Grid& grid = space.grid;
  std::vector<size_t> blocks;
  blocks.reserve(fine.size());
  for (const size_t cell : fine.cells) blocks.push_back(block_of(cell, fine.grid, grid, factor));

  std::vector<bool> used(grid.rows() * grid.columns());
  for (const size_t block : blocks) used[block] = true;
  std::vector<std::int32_t> location_of(used.size());
  for (size_t block = 0; block < used.size(); ++block) {
    if (!used[block]) continue;
    location_of[block] = static_cast<std::int32_t>(space.cells.size());
    space.cells.push_back(block);
    space.latitude.push_back(grid.curvilinear() ? grid.latitude[block] : grid.y.values[block / grid.columns()]);
    space.longitude.push_back(grid.curvilinear() ? grid.longitude[block] : grid.x.values[block % grid.columns()]);
  }
  space.weight.resize(space.cells.size());
  for (size_t i = 0; i < fine.size(); ++i) space.weight[location_of[blocks[i]]] += fine.weight[i];

  for (Placement& placement : places.placements) {
    for (std::int32_t& location : placement.location) {
      const bool dropped = location == Placement::dropped;
      // A cell at a pole has no area, but may be all that its block has.
      placement.area.push_back(dropped ? 0 : std::max(static_cast<float>(fine.weight[location]), 1e-30F));
      if (!dropped) location = location_of[blocks[location]];
    }
  }
  places.space = std::move(space);
}

}  // namespace eofcast::io
