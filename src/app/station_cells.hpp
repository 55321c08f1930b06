#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/conform.hpp"

/// Sets a gridded forecast beside the observations of stations.
namespace eofcast::app {

/// Takes the texts of `--position`. Throws `DataError` if no station then has one.
void place_stations(Space& stations, const std::vector<std::string>& positions, const Parties& parties);

/// For each station, the nearest location of the grid at which `values` has one, if that is the cell that holds the
/// station or one beside it; otherwise `off_grid`. A gauge on the coast often lies in a cell of land.
std::vector<size_t> cells_of_stations(const Space& stations, const Space& grid, std::span<const float> values);

}  // namespace eofcast::app
