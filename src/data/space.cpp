#include "data/space.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace eofcast {
namespace {

/// Coordinates are often stored in single precision, where 0.1 is not the 0.1 of a recipe.
constexpr double slack_degrees = 1e-4;

template <class T>
std::vector<T> picked(const std::vector<T>& all, std::span<const size_t> indices) {
  std::vector<T> result;
  if (all.empty()) return result;
  result.reserve(indices.size());
  for (const size_t index : indices) result.push_back(all[index]);
  return result;
}

Archive save_axis(const Axis& axis) {
  Archive archive;
  archive.put("name", axis.name);
  archive.put("units", axis.units);
  archive.put("values", axis.values);
  return archive;
}

Axis load_axis(const Archive& archive) {
  return {archive.get<std::string>("name"), archive.get<std::string>("units"),
          archive.get<std::vector<double>>("values")};
}

}  // namespace

bool Box::contains(double latitude, double longitude) const {
  if (!(latitude >= south - slack_degrees && latitude <= north + slack_degrees)) return false;
  const auto eastward = [](double degrees) { return degrees - 360 * std::floor(degrees / 360); };
  return east - west >= 360 || eastward(longitude - west + slack_degrees) <= eastward(east - west) + 2 * slack_degrees;
}

Space Space::of_stations(std::vector<std::string> names) {
  Space space;
  space.weight.assign(names.size(), 1);
  space.names = std::move(names);
  return space;
}

Space Space::of_points(std::vector<size_t> shape) {
  std::vector<std::string> names{""};
  for (const size_t length : shape) {
    std::vector<std::string> longer;
    for (const std::string& name : names)
      for (size_t index = 0; index < length; ++index)
        longer.push_back(name + (name.empty() ? "" : ",") + std::to_string(index));
    names = std::move(longer);
  }
  Space space = of_stations(std::move(names));
  for (size_t point = 0; point < space.size(); ++point) space.cells.push_back(point);
  space.shape = std::move(shape);
  return space;
}

Space Space::of_grid(std::vector<double> latitudes, std::vector<double> longitudes, std::vector<size_t> cells) {
  Space space;
  const size_t columns = longitudes.size();
  for (const size_t cell : cells) {
    space.latitude.push_back(latitudes[cell / columns]);
    space.longitude.push_back(longitudes[cell % columns]);
    space.weight.push_back(std::max(0.0, std::cos(space.latitude.back() * std::numbers::pi / 180)));
  }
  if (columns > 2) {
    const double spacing = (longitudes.back() - longitudes.front()) / static_cast<double>(columns - 1);
    space.grid.wraps = std::abs(spacing * static_cast<double>(columns) - 360) < spacing / 2;
  }
  space.grid.y = {"lat", "degrees_north", std::move(latitudes)};
  space.grid.x = {"lon", "degrees_east", std::move(longitudes)};
  space.cells = std::move(cells);
  return space;
}

Space Space::subset(std::span<const size_t> locations) const {
  return {grid,
          picked(cells, locations),
          picked(names, locations),
          picked(latitude, locations),
          picked(longitude, locations),
          picked(weight, locations),
          shape};
}

std::vector<size_t> Space::locations_in(const Box& box) const {
  std::vector<size_t> inside;
  for (size_t location = 0; location < latitude.size(); ++location) {
    if (box.contains(latitude[location], longitude[location])) inside.push_back(location);
  }
  return inside;
}

Archive Space::save() const {
  Archive archive;
  archive.put_child("y", save_axis(grid.y));
  archive.put_child("x", save_axis(grid.x));
  archive.put("grid_latitude", grid.latitude);
  archive.put("grid_longitude", grid.longitude);
  archive.put_count("wraps", grid.wraps ? 1 : 0);
  archive.put_counts("cells", cells);
  archive.put("names", names);
  archive.put("latitude", latitude);
  archive.put("longitude", longitude);
  archive.put("weight", weight);
  if (!shape.empty()) archive.put_counts("shape", shape);
  return archive;
}

Space Space::load(const Archive& archive) {
  const auto reals = [&](const char* name) { return archive.get<std::vector<double>>(name); };
  return {{load_axis(archive.child("y")), load_axis(archive.child("x")), reals("grid_latitude"),
           reals("grid_longitude"), archive.count("wraps") != 0},
          archive.counts("cells"),
          archive.get<Archive::Texts>("names"),
          reals("latitude"),
          reals("longitude"),
          reals("weight"),
          archive.has("shape") ? archive.counts("shape") : std::vector<size_t>()};
}

Neighbours::Neighbours(const Space& space)
    : rows_(static_cast<long>(space.grid.rows())),
      columns_(static_cast<long>(space.grid.columns())),
      wraps_(space.grid.wraps),
      cells_(space.cells),
      location_of_cell_(space.grid.rows() * space.grid.columns(), none) {
  for (size_t location = 0; location < cells_.size(); ++location) location_of_cell_[cells_[location]] = location;
}

size_t Neighbours::at(size_t location, int rows, int columns) const {
  const long cell = static_cast<long>(cells_[location]), row = cell / columns_ + rows;
  long column = cell % columns_ + columns;
  if (wraps_) column = (column % columns_ + columns_) % columns_;
  if (row < 0 || row >= rows_ || column < 0 || column >= columns_) return none;
  return location_of_cell_[row * columns_ + column];
}

float region_mean(std::span<const float> values, const Space& space, const Region& region) {
  double sum = 0, area = 0;
  for (const size_t location : region.locations) {
    if (std::isnan(values[location])) continue;
    sum += space.weight[location] * values[location];
    area += space.weight[location];
  }
  return area > 0 ? static_cast<float>(sum / area) : missing_value;
}

}  // namespace eofcast
