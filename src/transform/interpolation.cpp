#include "transform/interpolation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "transform/position_index.hpp"

namespace eofcast {
namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr size_t corners = 4;

}  // namespace

double spacing_of(const Space& space) {
  // Fewer stations than this are no mesh, and each speaks only for the few kilometres around it.
  constexpr size_t least_mesh = 200, samples = 101;
  if (space.latitude.empty() || (!space.is_grid() && space.size() < least_mesh)) return degree / 8;
  const PositionIndex index(space);
  std::vector<double> distances;
  for (const size_t location : spread_over(0, space.size(), samples)) {
    const auto near = index.nearest(space.latitude[location], space.longitude[location], corners + 1);
    if (near.size() > 1) distances.push_back(near.back().distance);
  }
  std::ranges::sort(distances);
  return distances.empty() ? degree : distances[distances.size() / 2];
}

Interpolation Interpolation::between(const Space& source, const Space& target) {
  Interpolation result;
  result.shares_.resize(target.size());
  const bool placed = !source.latitude.empty() && !target.latitude.empty();
  if (source.size() == 1 && target.size() == 1 && !placed) result.shares_[0] = {{0, 1}};
  std::map<std::string, size_t> named;
  for (size_t location = 0; location < source.names.size(); ++location) named[source.names[location]] = location;
  for (size_t location = 0; location < target.names.size(); ++location)
    if (const auto found = named.find(target.names[location]); found != named.end())
      result.shares_[location] = {{found->second, 1}};
  if (placed && target.is_grid()) result.average_into_cells(source, target);
  if (placed) result.interpolate_rest(source, target);
  return result;
}

void Interpolation::average_into_cells(const Space& source, const Space& target) {
  const PositionIndex index(target);
  const double to_corner = spacing_of(target) / std::numbers::sqrt2;
  for (size_t from = 0; from < source.size(); ++from)
    for (const auto& cell : index.nearest(source.latitude[from], source.longitude[from], 1, to_corner))
      shares_[cell.location].push_back({from, static_cast<float>(source.weight[from])});
  for (std::vector<Share>& shares : shares_)
    if (shares.size() < corners) shares.clear();
}

// Shepard's weights, which fall to zero at the next location beyond those used, so that the map has no steps.
void Interpolation::interpolate_rest(const Space& source, const Space& target) {
  const PositionIndex index(source);
  const double reach = 2 * spacing_of(source), rounding = reach * 1e-6;
  parallel_blocks(target.size(), 256, [&](size_t first, size_t count) {
    for (size_t to = first; to < first + count; ++to) {
      if (reaches(to)) continue;
      auto near = index.nearest(target.latitude[to], target.longitude[to], corners + 1, reach);
      const double edge = near.size() > corners ? near.back().distance : reach;
      near.resize(std::min(near.size(), corners));
      for (const auto& [from, distance] : near)
        shares_[to].push_back({from, static_cast<float>((edge - distance + rounding) / (distance + rounding))});
    }
  });
}

Interpolation Interpolation::over_boxes(const Space& source, const std::vector<Box>& boxes) {
  Interpolation result;
  for (const Box& box : boxes) {
    std::vector<Share>& shares = result.shares_.emplace_back();
    for (const size_t from : source.locations_in(box))
      shares.push_back({from, static_cast<float>(source.weight[from])});
  }
  return result;
}

Matrix<float> Interpolation::apply(View<const float> maps) const {
  Matrix<float> result(maps.rows(), shares_.size());
  parallel_blocks(maps.rows(), 16, [&](size_t first, size_t count) {
    for (size_t row = first; row < first + count; ++row) {
      const std::span<const float> map = maps.row(row);
      for (size_t to = 0; to < shares_.size(); ++to) {
        double sum = 0, weights = 0;
        for (const auto& [from, weight] : shares_[to]) {
          if (std::isnan(map[from])) continue;
          sum += double{weight} * map[from];
          weights += weight;
        }
        result(row, to) = weights > 0 ? static_cast<float>(sum / weights) : missing_value;
      }
    }
  });
  return result;
}

}  // namespace eofcast
