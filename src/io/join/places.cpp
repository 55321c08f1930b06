#include "io/join/places.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "core/error.hpp"
#include "io/geometry.hpp"
#include "io/join/grid_choice.hpp"

namespace eofcast::io {
namespace {

/// `locations` gives the location of each of the choice's own.
Placement place(const CellChoice& choice, const Layout& layout, const std::vector<size_t>& locations) {
  Placement placement{.rows = {layout.rows, 0}, .columns = {layout.columns, 0}};
  const auto widen = [](IndexRange& range, size_t index) {
    range = {std::min(range.first, index), std::max(range.end, index + 1)};
  };
  for (const size_t cell : choice.cells) {
    widen(placement.rows, cell / layout.columns);
    widen(placement.columns, cell % layout.columns);
  }
  placement.location.assign(placement.rows.size() * placement.columns.size(), Placement::dropped);
  for (size_t i = 0; i < choice.cells.size(); ++i) {
    const size_t row = choice.cells[i] / layout.columns - placement.rows.first;
    const size_t column = choice.cells[i] % layout.columns - placement.columns.first;
    placement.location[row * placement.columns.size() + column] = static_cast<std::int32_t>(locations[i]);
  }
  return placement;
}

double degrees_between(const Space& a, size_t i, const Space& b, size_t j) {
  return distance(point_at(a.latitude[i], a.longitude[i]), point_at(b.latitude[j], b.longitude[j])) * 180 /
         std::numbers::pi;
}

/// Empty unless the two have the same cells, in any order.
std::vector<size_t> match_grid(const Space& space, const Space& reference) {
  const Grid &grid = space.grid, &wanted = reference.grid;
  if (grid.rows() != wanted.rows() || grid.columns() != wanted.columns() ||
      grid.curvilinear() != wanted.curvilinear() || space.size() != reference.size())
    return {};
  std::vector<size_t> locations;
  if (grid.curvilinear()) {
    for (size_t i = 0; i < space.size(); ++i) {
      if (degrees_between(space, i, reference, i) > same_degrees) return {};
      locations.push_back(i);
    }
    return locations;
  }
  const std::vector<size_t> rows = nearest_indices(wanted.y.values, grid.y.values, same_degrees, false);
  const std::vector<size_t> columns = nearest_indices(wanted.x.values, grid.x.values, same_degrees, true);
  if (std::ranges::count(rows, none) + std::ranges::count(columns, none) > 0) return {};
  for (const size_t row : rows)
    for (const size_t column : columns) locations.push_back(row * columns.size() + column);
  return locations;
}

/// By more than a gauge moves within its harbour: a tenth of a degree.
bool lie_apart(const Space& a, size_t i, const Space& b, size_t j) {
  return !a.latitude.empty() && b.latitude.size() == b.size() && degrees_between(a, i, b, j) > 0.1;
}

/// Adds the stations that are new.
std::vector<size_t> match_stations(const Space& space, Space& all, std::map<std::string, size_t>& by_name) {
  std::vector<size_t> locations;
  for (size_t i = 0; i < space.size(); ++i) {
    std::string name = space.names[i];
    // Files of one unnamed station each differ only in position.
    if (const auto known = by_name.find(name); known != by_name.end() && lie_apart(space, i, all, known->second))
      name = fmt::format("{} {:g} {:g}", name, space.latitude[i], space.longitude[i]);
    const auto [entry, fresh] = by_name.emplace(name, all.size());
    locations.push_back(entry->second);
    if (!fresh) continue;
    all.names.push_back(name);
    all.weight.push_back(space.weight[i]);
    if (space.latitude.empty()) continue;
    all.latitude.push_back(space.latitude[i]);
    all.longitude.push_back(space.longitude[i]);
  }
  return locations;
}

bool outside_box(const Layout& layout, const std::optional<Box>& box) {
  if (!box || layout.kind != Layout::Kind::stations || layout.latitude.empty()) return false;
  for (size_t i = 0; i < layout.size(); ++i)
    if (box->contains(layout.latitude[i], layout.longitude[i])) return false;
  return true;
}

}  // namespace

Places choose_places(const std::vector<Part>& parts, const std::optional<Box>& box) {
  Places places;
  std::map<const Layout*, size_t> placed;
  std::map<std::string, size_t> stations;
  std::map<std::vector<size_t>, size_t> groups;
  const bool any_inside = !std::ranges::all_of(parts, [&](const Part& part) { return outside_box(*part.layout, box); });
  for (const Part& part : parts) {
    const auto [entry, fresh] = placed.emplace(part.layout.get(), places.placements.size());
    places.placement_of.push_back(entry->second);
    if (!fresh) continue;
    if (any_inside && outside_box(*part.layout, box)) {
      places.placements.emplace_back();
      continue;
    }
    const CellChoice choice = choose_from(*part.layout, box, part.path);
    const bool grid = choice.space.is_grid();
    if (grid && places.space.size() == 0) places.space = choice.space;
    std::vector<size_t> locations;
    if (grid == places.space.is_grid())
      locations = grid ? match_grid(choice.space, places.space) : match_stations(choice.space, places.space, stations);
    if (locations.empty())
      throw DataError(
          "{} has {}, but {} has {}; the files of a record must share a grid, at least within `latitude` "
          "and `longitude`",
          part.path, describe(choice.space), parts.front().path, describe(places.space));
    places.placements.push_back(place(choice, *part.layout, locations));
    if (grid) continue;
    std::ranges::sort(locations);
    places.placements.back().group = groups.emplace(std::move(locations), groups.size()).first->second;
  }
  if (places.space.latitude.size() != places.space.size()) places.space.latitude = places.space.longitude = {};
  return places;
}

void keep_locations(Places& places, const std::vector<size_t>& kept) {
  std::vector<std::int32_t> renumbered(places.space.size(), Placement::dropped);
  for (size_t i = 0; i < kept.size(); ++i) renumbered[kept[i]] = static_cast<std::int32_t>(i);
  for (Placement& placement : places.placements)
    for (std::int32_t& location : placement.location)
      if (location != Placement::dropped) location = renumbered[location];
  places.space = places.space.subset(kept);
}

}  // namespace eofcast::io
