#pragma once

#include "transform/frame.hpp"
#include "transform/mesh.hpp"

namespace eofcast {

/// What a model shared by all places is told about each of them.
struct Surroundings {
  /// For each place in turn, the places whose values it sees. A cell stands in for its own neighbours on land and
  /// off the grid, which makes the coast a wall with no gradient across it.
  std::vector<size_t> neighbours;
  /// Grids only: ever coarser meshes, whose means show how the wider area around a cell is changing.
  std::vector<Mesh> areas;
  /// Place x feature: where it is, and how much and how fast it varies.
  Matrix<float> position;
  /// The unit of each place's values. Cells share one, since the physics depends on amplitude; stations, which may
  /// measure different things, have their own.
  std::vector<float> scale;

  static Surroundings of(const Frame& frame, bool with_neighbours, bool with_position);

  size_t neighbour_count() const { return neighbours.size() / scale.size(); }
  std::span<const size_t> neighbours_of(size_t place) const {
    return {neighbours.data() + place * neighbour_count(), neighbour_count()};
  }

  Archive save() const;
  static Surroundings load(const Archive& archive);
};

}  // namespace eofcast
