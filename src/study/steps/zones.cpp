#include "study/steps/zones.hpp"

#include <algorithm>

namespace eofcast {

Zones Zones::of(const Frame& frame) {
  Zones zones{.count = frame.places(), .shares = std::vector<std::vector<Share>>(frame.places())};
  if (!frame.space.is_grid()) {
    for (size_t place = 0; place < frame.places(); ++place) zones.shares[place] = {{place, 1}};
    return zones;
  }
  // Zones are centred on the nodes of a coarse lattice, and shares are those of bilinear interpolation.
  const Grid& grid = frame.space.grid;
  const double spacing = std::max(6.0, std::sqrt(static_cast<double>(grid.rows() * grid.columns()) / 100));
  const auto intervals = [&](size_t cells) {
    return std::max<size_t>(1, std::lround(static_cast<double>(cells) / spacing));
  };
  const size_t down = intervals(grid.rows()), across = intervals(grid.columns()), nodes = across + (grid.wraps ? 0 : 1);
  zones.count = (down + 1) * nodes;
  for (size_t place = 0; place < frame.places(); ++place) {
    const size_t row = frame.space.cells[place] / grid.columns(), column = frame.space.cells[place] % grid.columns();
    const double y = (static_cast<double>(row) + 0.5) * static_cast<double>(down) / static_cast<double>(grid.rows());
    const double x =
        (static_cast<double>(column) + 0.5) * static_cast<double>(across) / static_cast<double>(grid.columns());
    for (const double node_y : {std::floor(y), std::floor(y) + 1}) {
      for (const double node_x : {std::floor(x), std::floor(x) + 1}) {
        zones.shares[place].push_back({static_cast<size_t>(node_y) * nodes + static_cast<size_t>(node_x) % nodes,
                                       static_cast<float>((1 - std::abs(y - node_y)) * (1 - std::abs(x - node_x)))});
      }
    }
  }
  return zones;
}

std::vector<float> taper_around(const Frame& frame, const Region& box) {
  constexpr int rings = 4;
  std::vector<float> taper(frame.places());
  for (const size_t place : box.locations) taper[place] = 1;
  if (!frame.space.is_grid()) return taper;
  const Neighbours grid(frame.space);
  std::vector<size_t> edge = box.locations;
  for (int ring = 1; ring < rings; ++ring) {
    std::vector<size_t> next;
    for (const size_t place : edge) {
      for (int direction = 0; direction < 9; ++direction) {
        const size_t other = grid.at(place, direction / 3 - 1, direction % 3 - 1);
        if (other == Neighbours::none || taper[other] > 0) continue;
        taper[other] = 1 - static_cast<float>(ring) / rings;
        next.push_back(other);
      }
    }
    edge = std::move(next);
  }
  return taper;
}

}  // namespace eofcast
