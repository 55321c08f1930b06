#pragma once

#include <span>
#include <vector>

#include "data/space.hpp"

namespace eofcast {

/// Finds positions on the globe by their distance from another.
class PositionIndex {
 public:
  struct Found {
    size_t location = 0;
    /// Along the chord, in radii of the Earth.
    double distance = 0;
  };

  /// Positions that are unknown are never found.
  PositionIndex(std::span<const double> latitudes, std::span<const double> longitudes);
  explicit PositionIndex(const Space& space) : PositionIndex(space.latitude, space.longitude) {}

  /// At most `count`, the nearest first, and none beyond `reach`.
  std::vector<Found> nearest(double latitude, double longitude, size_t count, double reach = 2) const;

 private:
  struct Position {
    double x = 0, y = 0, z = 0;
    size_t location = 0;
  };
  static Position on_sphere(double latitude, double longitude, size_t location);

  /// From south to north.
  std::vector<Position> positions_;
};

}  // namespace eofcast
