#include "transform/areas.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include "transform/nearest.hpp"

namespace eofcast {
namespace {

using Rings = std::vector<std::vector<Position>>;

/// A shape is sampled at so many points a side. On a curvilinear grid, that makes each cell's share right to a few
/// percent of the cell.
constexpr double points_per_cell = 8, least_points = 64, most_points = 600;

/// With no jump at the date line, within a ring or between two. An edge once round the globe, at a pole, is no jump.
Rings unwrapped(Rings rings) {
  for (std::vector<Position>& ring : rings) {
    double given = rings.front().front().longitude, placed = given;
    for (Position& point : ring) {
      const double step = point.longitude - std::exchange(given, point.longitude);
      point.longitude = placed += &point != &ring.front() && std::abs(step) == 360 ? step : std::remainder(step, 360);
    }
  }
  return rings;
}

Box extent_of(const Rings& rings) {
  Box box{HUGE_VAL, -HUGE_VAL, HUGE_VAL, -HUGE_VAL};
  for (const std::vector<Position>& ring : rings)
    for (const auto& [east, north] : ring)
      box = {std::min(box.south, north), std::max(box.north, north), std::min(box.west, east),
             std::max(box.east, east)};
  return box;
}

/// The longitudes at which a parallel passes in and out, ascending.
std::vector<double> crossings_at(const Rings& rings, double latitude) {
  std::vector<double> crossings;
  for (const std::vector<Position>& ring : rings) {
    for (Position from = ring.back(); const Position& to : ring) {
      if ((from.latitude > latitude) != (to.latitude > latitude))
        crossings.push_back(
            std::lerp(from.longitude, to.longitude, (latitude - from.latitude) / (to.latitude - from.latitude)));
      from = to;
    }
  }
  std::ranges::sort(crossings);
  return crossings;
}

Area stations_within(const Rings& rings, const Space& space) {
  const Box box = extent_of(rings);
  Area area;
  for (const size_t station : space.locations_in(box)) {
    const std::vector<double> crossings = crossings_at(rings, space.latitude[station]);
    const double longitude = space.longitude[station] - 360 * std::floor((space.longitude[station] - box.west) / 360);
    if ((std::ranges::upper_bound(crossings, longitude) - crossings.begin()) % 2 == 1)
      area.locations.push_back(station);
  }
  area.weights.assign(area.locations.size(), 1);
  return area;
}

/// Where neighbouring cells of an axis meet, and where the outer ones end.
std::vector<double> edges_of(const std::vector<double>& centres) {
  if (centres.size() < 2) return {};
  std::vector<double> edges{std::lerp(centres[0], centres[1], -0.5)};
  for (size_t i = 1; i < centres.size(); ++i) edges.push_back(std::midpoint(centres[i - 1], centres[i]));
  edges.push_back(2 * centres.back() - edges.back());
  return edges;
}

/// The ends of pieces that are no longer than `longest` and cross no edge, in whichever turn of the globe.
std::vector<double> cuts_between(double from, double to, double longest, const std::vector<double>& edges) {
  std::vector<double> cuts{from, to};
  const double pieces = std::ceil((to - from) / longest);
  for (int piece = 1; piece < pieces; ++piece) cuts.push_back(std::lerp(from, to, piece / pieces));
  for (const double edge : edges)
    if (const double turned = edge - 360 * std::floor((edge - from) / 360); turned < to) cuts.push_back(turned);
  std::ranges::sort(cuts);
  // A sliver that rounding leaves along an edge would bring in the cell beyond.
  constexpr double sliver = 1e-9;
  cuts.erase(std::unique(cuts.begin(), cuts.end(), [](double a, double b) { return b - a < sliver; }), cuts.end());
  return cuts;
}

/// Adds points that stand for pieces of each stretch of some parallels, so that no island is too small for one.
void sample_shape(const Rings& rings, const Space& space, Space& points) {
  const Box box = extent_of(rings);
  const double count = std::ceil(std::clamp(
      points_per_cell * std::sqrt(static_cast<double>(space.locations_in(box).size())), least_points, most_points));
  const auto edges = [&](const Axis& axis) {
    return space.grid.curvilinear() ? std::vector<double>() : edges_of(axis.values);
  };
  const std::vector<double> meridians = edges(space.grid.x);
  const std::vector<double> parallels =
      cuts_between(box.south, box.north, (box.north - box.south) / count, edges(space.grid.y));
  for (size_t row = 1; row < parallels.size(); ++row) {
    const double height = parallels[row] - parallels[row - 1], latitude = parallels[row] - height / 2;
    const std::vector<double> crossings = crossings_at(rings, latitude);
    for (size_t i = 0; i + 1 < crossings.size(); i += 2) {
      const std::vector<double> cuts =
          cuts_between(crossings[i], crossings[i + 1], (box.east - box.west) / count, meridians);
      for (size_t piece = 1; piece < cuts.size(); ++piece) {
        points.latitude.push_back(latitude);
        points.longitude.push_back(std::midpoint(cuts[piece - 1], cuts[piece]));
        points.weight.push_back(height * (cuts[piece] - cuts[piece - 1]) * std::cos(latitude * std::numbers::pi / 180));
      }
    }
  }
}

std::vector<Area> cells_within(const std::vector<Shape>& shapes, const Space& grid) {
  Space points;
  std::vector<size_t> ends;
  for (const Shape& shape : shapes) {
    sample_shape(unwrapped(shape.lines), grid, points);
    ends.push_back(points.size());
  }
  std::vector<size_t> cells = nearest_places(grid, points);
  cells.resize(points.size(), Neighbours::none);
  std::vector<Area> areas;
  for (size_t point = 0; const size_t end : ends) {
    std::map<size_t, double> weights;
    double whole = 0;
    for (; point < end; ++point) {
      weights[cells[point]] += points.weight[point];
      whole += points.weight[point];
    }
    Area& area = areas.emplace_back();
    area.covered = whole > 0 ? 1 - weights[Neighbours::none] / whole : 0;
    weights.erase(Neighbours::none);
    for (const auto& [location, weight] : weights) {
      area.locations.push_back(location);
      area.weights.push_back(weight);
    }
  }
  return areas;
}

}  // namespace

std::vector<Area> areas_of(const std::vector<Shape>& shapes, const Space& space) {
  std::vector<Area> areas = space.is_grid() ? cells_within(shapes, space) : std::vector<Area>(shapes.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (!space.is_grid()) areas[i] = stations_within(unwrapped(shapes[i].lines), space);
    areas[i].name = shapes[i].name;
  }
  return areas;
}

Space space_of(const std::vector<Area>& areas) {
  std::vector<std::string> names(areas.size());
  std::ranges::transform(areas, names.begin(), &Area::name);
  return Space::of_stations(std::move(names));
}

Matrix<float> area_means(const Matrix<float>& values, const std::vector<Area>& areas) {
  if (values.empty()) return {};
  Matrix<float> means(values.rows(), areas.size(), missing_value);
  for (size_t row = 0; row < values.rows(); ++row) {
    for (size_t a = 0; a < areas.size(); ++a) {
      double sum = 0, present = 0, whole = 0;
      for (size_t i = 0; i < areas[a].locations.size(); ++i) {
        const double value = values(row, areas[a].locations[i]), weight = areas[a].weights[i];
        sum += std::isnan(value) ? 0 : weight * value;
        present += std::isnan(value) ? 0 : weight;
        whole += weight;
      }
      if (2 * present >= whole) means(row, a) = static_cast<float>(sum / present);
    }
  }
  return means;
}

Forecast area_means(const Forecast& forecast, const std::vector<Area>& areas) {
  Forecast means = forecast;
  means.boxes = nullptr;
  means.members.clear();
  Reference& reference = means.reference;
  Heatwaves& heat = means.heatwaves;
  for (Matrix<float>* part :
       {&means.field.mean, &means.field.lower, &means.field.upper, &means.tide, &means.spi.mean, &means.spi.lower,
        &means.spi.upper, &reference.climatology, &reference.persistence, &reference.lower_tercile,
        &reference.upper_tercile, &reference.normal, &heat.threshold, &heat.category, &heat.past_value,
        &heat.past_normal, &heat.past_threshold, &heat.past_category})
    *part = area_means(*part, areas);
  for (auto* layers : {&means.terciles, &means.quantiles, &means.exceedance, &means.percentile_exceedance, &means.curve,
                       &means.normal_curve, &heat.chances})
    for (Matrix<float>& layer : *layers) layer = area_means(layer, areas);
  for (size_t i = 0; i < heat.category.flat().size(); ++i) {
    const auto is_likely = [&](const Matrix<float>& chance) { return chance.data()[i] >= 0.5F; };
    if (!std::isnan(heat.category.data()[i]))
      heat.category.data()[i] = static_cast<float>(std::ranges::count_if(heat.chances, is_likely));
  }
  return means;
}

}  // namespace eofcast
