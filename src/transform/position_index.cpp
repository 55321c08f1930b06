#include "transform/position_index.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace eofcast {

PositionIndex::Position PositionIndex::on_sphere(double latitude, double longitude, size_t location) {
  const double north = latitude * std::numbers::pi / 180, east = longitude * std::numbers::pi / 180;
  return {std::cos(north) * std::cos(east), std::cos(north) * std::sin(east), std::sin(north), location};
}

PositionIndex::PositionIndex(std::span<const double> latitudes, std::span<const double> longitudes) {
  for (size_t i = 0; i < latitudes.size(); ++i)
    if (std::isfinite(latitudes[i] + longitudes[i])) positions_.push_back(on_sphere(latitudes[i], longitudes[i], i));
  std::ranges::stable_sort(positions_, {}, &Position::z);
}

std::vector<PositionIndex::Found> PositionIndex::nearest(double latitude, double longitude, size_t count,
                                                         double reach) const {
  std::vector<Found> found;
  if (!std::isfinite(latitude + longitude)) return found;
  const Position here = on_sphere(latitude, longitude, 0);
  // Nothing is nearer than its height above the equator is, so the search ends soon on either side.
  const auto is_worth_going_on = [&](const Position& other) {
    const double x = other.x - here.x, y = other.y - here.y, z = other.z - here.z, squared = x * x + y * y + z * z;
    if (squared < reach * reach) {
      const double distance = std::sqrt(squared);
      found.insert(std::ranges::upper_bound(found, distance, {}, &Found::distance), {other.location, distance});
      found.resize(std::min(found.size(), count));
      if (found.size() == count) reach = found.back().distance;
    }
    return std::abs(z) <= reach;
  };
  const auto start = std::ranges::lower_bound(positions_, here.z, {}, &Position::z);
  for (auto north = start; north != positions_.end() && is_worth_going_on(*north);) ++north;
  for (auto south = start; south != positions_.begin() && is_worth_going_on(south[-1]);) --south;
  return found;
}

}  // namespace eofcast
