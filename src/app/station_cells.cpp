#include "app/station_cells.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/geometry.hpp"
#include "io/text.hpp"

namespace eofcast::app {
namespace {

/// How far a station may lie from a cell's centre: to the far side of the cell beside it.
double reach_of_cell(const Space& space, size_t location) {
  constexpr double reach_in_cells = 1.5;
  const Grid& grid = space.grid;
  const auto centre = [&](size_t cell) {
    return grid.curvilinear()
               ? io::point_at(grid.latitude[cell], grid.longitude[cell])
               : io::point_at(grid.y.values[cell / grid.columns()], grid.x.values[cell % grid.columns()]);
  };
  const size_t cell = space.cells[location];
  const auto side = [&](size_t position, size_t count, size_t stride) {
    return count < 2 ? 0 : io::distance(centre(cell), centre(position > 0 ? cell - stride : cell + stride));
  };
  return reach_in_cells * std::fmax(side(cell / grid.columns(), grid.rows(), grid.columns()),
                                    side(cell % grid.columns(), grid.columns(), 1));
}

}  // namespace

void place_stations(Space& stations, const std::vector<std::string>& positions, const Parties& parties) {
  stations.latitude.resize(stations.size(), missing_value);
  stations.longitude.resize(stations.size(), missing_value);
  for (const std::string& text : positions) {
    const size_t equals = text.rfind('=');
    const std::vector<std::string_view> numbers = io::split(std::string_view(text).substr(equals + 1), ", ");
    const double latitude = numbers.size() == 2 ? io::to_number(numbers[0]).value_or(missing_value) : missing_value;
    const double longitude = numbers.size() == 2 ? io::to_number(numbers[1]).value_or(missing_value) : missing_value;
    if (!(std::abs(latitude) <= 90 && std::abs(longitude) <= 360))
      throw UsageError("--position: expected NAME=LAT,LON in degrees, such as Maria=-42.6,148.2; found \"{}\"", text);
    const size_t station = equals == std::string::npos && stations.size() == 1
                               ? 0
                               : std::ranges::find(stations.names, text.substr(0, equals)) - stations.names.begin();
    if (station == stations.size())
      throw UsageError("--position {}: expected the name of a station ({}) before the =", text,
                       io::listed(stations.names));
    std::tie(stations.latitude[station], stations.longitude[station]) = std::pair(latitude, longitude);
  }
  if (std::ranges::all_of(stations.latitude, [](double latitude) { return std::isnan(latitude); }))
    throw DataError(
        "{}: {} has a grid, but the data have stations ({}) with no positions; give each as --position NAME=LAT,LON",
        parties.found, parties.wanted, io::listed(stations.names, 8));
}

std::vector<size_t> cells_of_stations(const Space& stations, const Space& grid, std::span<const float> values) {
  std::vector<io::Point> centres(grid.size());
  std::ranges::transform(grid.latitude, grid.longitude, centres.begin(), io::point_at);
  std::vector<size_t> cells(stations.size(), off_grid);
  for (size_t station = 0; station < stations.size(); ++station) {
    const io::Point point = io::point_at(stations.latitude[station], stations.longitude[station]);
    double least = HUGE_VAL;
    for (size_t location = 0; location < grid.size(); ++location)
      if (const double apart = io::distance(point, centres[location]); apart < least && !std::isnan(values[location]))
        std::tie(least, cells[station]) = std::pair(apart, location);
    if (cells[station] != off_grid && least > reach_of_cell(grid, cells[station])) cells[station] = off_grid;
  }
  return cells;
}

}  // namespace eofcast::app
