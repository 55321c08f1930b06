#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "data/space.hpp"

namespace eofcast {

/// The usual distance between neighbouring locations, in radii of the Earth.
double spacing_of(const Space& space);

/// Brings maps from one set of locations to another. It goes by positions alone, so either may be any grid, a mesh or
/// stations.
class Interpolation {
 public:
  /// Stations go by their names first. A cell gets the area mean of a finer source. Any other location is interpolated
  /// among the nearest four, which lets a coastal station draw on the sea beside it.
  static Interpolation between(const Space& source, const Space& target);
  /// To the area mean of each box.
  static Interpolation over_boxes(const Space& source, const std::vector<Box>& boxes);

  bool reaches(size_t location) const { return !shares_[location].empty(); }
  /// Row x location. It is missing where the source has no value to give.
  Matrix<float> apply(View<const float> maps) const;

 private:
  struct Share {
    size_t source = 0;
    float weight = 0;
  };

  void average_into_cells(const Space& source, const Space& target);
  void interpolate_rest(const Space& source, const Space& target);

  std::vector<std::vector<Share>> shares_;
};

}  // namespace eofcast
