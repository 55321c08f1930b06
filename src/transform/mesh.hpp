#pragma once

#include <array>
#include <vector>

#include "data/space.hpp"

namespace eofcast {

/// Coarse nodes laid over a grid. Each location belongs to the four nodes around it, by the shares of bilinear
/// interpolation, so whatever is given at the nodes changes smoothly from cell to cell.
struct Mesh {
  struct Share {
    size_t node = 0;
    float share = 0;
  };

  /// Only nodes with a location near them are counted.
  size_t nodes = 0;
  /// For each location.
  std::vector<std::array<Share, 4>> shares;

  /// The nodes are about `spacing` cells apart. Stations are each their own node.
  static Mesh over(const Space& space, double spacing);

  /// Takes a time series for each location, and gives each node's weighted mean of them, as node x time.
  Matrix<float> pool(View<const float> series) const;

  Archive save() const;
  static Mesh load(const Archive& archive);
};

}  // namespace eofcast
