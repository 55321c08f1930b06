#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/forecast.hpp"
#include "data/shape.hpp"
#include "data/space.hpp"

namespace eofcast {

/// The part of a space that lies within a shape.
struct Area {
  std::string name;
  std::vector<size_t> locations;
  /// For a cell, how much of it is within, in square degrees of the equator. For a station, 1.
  std::vector<double> weights;
  /// The share of the shape that those cells cover.
  double covered = 1;
};

/// One for each shape. It has no locations if the space has none there.
std::vector<Area> areas_of(const std::vector<Shape>& shapes, const Space& space);
/// Stations with the areas' names.
Space space_of(const std::vector<Area>& areas);

/// Row x area: the weighted mean, which is missing unless half of the area's weight has a value.
Matrix<float> area_means(const Matrix<float>& values, const std::vector<Area>& areas);
/// The same for every part of a forecast. Its chances and intervals are then those of a typical point of each area.
Forecast area_means(const Forecast& forecast, const std::vector<Area>& areas);

}  // namespace eofcast
