#pragma once

#include <vector>

#include "io/netcdf/structure.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// In CF's ragged layouts each observation has its own time, and a count or an index ties it to its station.
struct Ragged {
  int station_dimension = -1;
  /// For each observation.
  std::vector<size_t> stations;
};

/// Without a station dimension if the observations along `dimension` are not ragged.
Ragged find_ragged(const Structure& structure, int dimension);

/// Lays observations out as time x station. `part` comes with the layout, and a time for each observation.
void spread_observations(Part& part, const std::vector<size_t>& stations, std::span<const float> values);

}  // namespace eofcast::io
