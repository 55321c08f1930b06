#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// Where the cells of one file go.
struct Placement {
  static constexpr std::int32_t dropped = -1;

  /// The rectangle of the file that holds every wanted cell.
  IndexRange rows, columns;
  /// For each cell of the rectangle: its location in `Places::space`, or `dropped`.
  std::vector<std::int32_t> location;
  /// Coarsened grids only: the area of each cell of the rectangle.
  std::vector<float> area;
  /// Files of one group have the same locations, and so compete for a time step that they share.
  size_t group = 0;
};

/// The chosen locations, with or without data, and how each file maps onto them.
struct Places {
  Space space;
  std::vector<Placement> placements;
  /// For each part, its index in `placements`.
  std::vector<size_t> placement_of;
};

/// Aligns the files by their coordinates, or stations by name, within an optional box.
Places choose_places(const std::vector<Part>& parts, const std::optional<Box>& box);

/// Keeps some locations, given in ascending order.
void keep_locations(Places& places, const std::vector<size_t>& kept);

/// Merges blocks of `factor` cells a side.
void coarsen(Places& places, size_t factor);

}  // namespace eofcast::io
