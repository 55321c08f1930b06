#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "data/space.hpp"

namespace eofcast {

/// The correlation of `target` with each column of year x location anomalies; 0 where either is constant.
std::vector<double> correlation_map(View<const float> anomalies, std::span<const double> target);

struct RegionOptions {
  /// How many years the correlations come from.
  size_t years = 0;
  /// The level of the two-sided t test at each cell.
  double significance = 0.05;
  size_t least_cells = 3;
};

/// Sets of a grid's locations that share edges and have significant correlations of one sign.
std::vector<std::vector<size_t>> significant_regions(std::span<const double> correlation, const Space& space,
                                                     const RegionOptions& options);

}  // namespace eofcast
