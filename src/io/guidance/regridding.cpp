#include "io/guidance/regridding.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/join/grid_choice.hpp"
#include "io/join/nearest.hpp"
#include "io/join/plan.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

using Shares = std::vector<Regridding::Share>;

/// The one or two points of an ascending axis about a position. The outermost reach half a cell beyond themselves.
Shares bracket(const std::vector<double>& axis, double position) {
  const size_t above = std::ranges::lower_bound(axis, position - same_degrees) - axis.begin(), last = axis.size() - 1;
  if (above <= last && axis[above] <= position + same_degrees) return {{above, 1}};
  if (above > 0 && above <= last) {
    const double share = (position - axis[above - 1]) / (axis[above] - axis[above - 1]);
    return {{above - 1, 1 - share}, {above, share}};
  }
  if (last == 0) return {};
  const size_t edge = above == 0 ? 0 : last, inner = above == 0 ? 1 : last - 1;
  const bool near = std::abs(position - axis[edge]) <= std::abs(axis[edge] - axis[inner]) / 2 + same_degrees;
  return near ? Shares{{edge, 1}} : Shares{};
}

Shares bracket_longitude(const Grid& grid, double longitude) {
  const std::vector<double>& axis = grid.x.values;
  const double middle = (axis.front() + axis.back()) / 2;
  longitude = middle + std::remainder(longitude - middle, 360);
  const double beyond = (longitude < axis.front() ? longitude + 360 : longitude) - axis.back();
  const double gap = axis.front() + 360 - axis.back();
  if (!grid.wraps || beyond <= same_degrees || beyond >= gap - same_degrees) return bracket(axis, longitude);
  return {{axis.size() - 1, 1 - beyond / gap}, {0, beyond / gap}};
}

Shares bilinear(const Space& space, double latitude, double longitude) {
  Shares corners;
  for (const auto& row : bracket(space.grid.y.values, latitude)) {
    for (const auto& column : bracket_longitude(space.grid, longitude)) {
      const size_t cell = row.index * space.grid.columns() + column.index;
      if (const auto found = std::ranges::lower_bound(space.cells, cell); found != space.cells.end() && *found == cell)
        corners.push_back({static_cast<size_t>(found - space.cells.begin()), row.weight * column.weight});
    }
  }
  return corners;
}

/// For each location of the target, the chosen places of the file that it draws on.
std::vector<Shares> match_places(const Layout& layout, const Places& places, const Space& target, bool narrowed) {
  const Space& space = places.space;
  std::vector<Shares> matches(target.size());
  if (target.size() == 1 && (space.size() == 1 || (narrowed && space.is_grid() && target.latitude.empty()))) {
    for (size_t place = 0; place < space.size(); ++place) matches[0].push_back({place, space.weight[place]});
    return matches;
  }
  const Placement& placement = places.placements.front();
  std::optional<CellFinder> finder;
  if (!layout.latitude.empty()) finder.emplace(layout);
  for (size_t location = 0; location < target.size(); ++location) {
    const auto named =
        target.names.empty() ? space.names.end() : std::ranges::find(space.names, target.names[location]);
    if (named != space.names.end()) matches[location] = {{static_cast<size_t>(named - space.names.begin()), 1}};
    if (named != space.names.end() || target.latitude.empty()) continue;
    const double latitude = target.latitude[location], longitude = target.longitude[location];
    if (std::isnan(latitude + longitude)) continue;
    if (layout.kind == Layout::Kind::regular) matches[location] = bilinear(space, latitude, longitude);
    const size_t cell = finder ? finder->under(point_at(latitude, longitude)) : none;
    const size_t row = cell / layout.columns, column = cell % layout.columns;
    if (cell == none || !placement.rows.contains(row) || !placement.columns.contains(column)) continue;
    const auto place =
        placement.location[(row - placement.rows.first) * placement.columns.size() + column - placement.columns.first];
    if (place != Placement::dropped) matches[location] = {{static_cast<size_t>(place), 1}};
  }
  return matches;
}

/// For each place, its cells in the placement's rectangle: several, if the grid was coarsened.
std::vector<Shares> cells_of(const Places& places) {
  const Placement& placement = places.placements.front();
  std::vector<Shares> cells(places.space.size());
  for (size_t cell = 0; cell < placement.location.size(); ++cell)
    if (placement.location[cell] != Placement::dropped)
      cells[placement.location[cell]].push_back({cell, placement.area.empty() ? 1 : placement.area[cell]});
  for (Shares& own : cells) {
    double area = 0;
    for (const auto& cell : own) area += cell.weight;
    for (auto& cell : own) cell.weight /= area;
  }
  return cells;
}

[[noreturn]] void refuse_places(const Part& part, const Space& found, const Space& target) {
  const auto words = [](const Space& space) {
    return space.is_grid() ? describe(space)
                           : fmt::format("{} ({})", counted(space.size(), "station"), listed(space.names, 8));
  };
  const bool unplaced = found.is_grid() && target.latitude.empty();
  throw DataError("{}: {} has {}, which serve none of the target's {}; {}", part.path, part.variable.name, words(found),
                  words(target),
                  !unplaced            ? "give forecasts that cover its area, or that name its stations"
                  : target.size() == 1 ? "give the `latitude` and `longitude` of a box to average"
                                       : "give the stations their positions");
}

}  // namespace

Regridding::Regridding(const Part& part, const Source& source, const Space& target, Monitor& monitor) {
  std::vector<std::string> notes;
  const Places places = places_of({part}, source, {}, notes, monitor);
  const bool narrowed = !source.latitude.empty() || !source.longitude.empty() || !source.mask.empty();
  const std::vector<Shares> cells = cells_of(places);
  const Placement& placement = places.placements.front();
  const size_t width = placement.columns.size();
  IndexRange rows{none, 0}, columns{none, 0};
  for (const Shares& match : match_places(*part.layout, places, target, narrowed)) {
    Shares& own = shares_.emplace_back();
    for (const Share& place : match) {
      for (const auto [cell, weight] : cells[place.index]) {
        own.push_back({cell, place.weight * weight});
        rows = {std::min(rows.first, cell / width), std::max(rows.end, cell / width + 1)};
        columns = {std::min(columns.first, cell % width), std::max(columns.end, cell % width + 1)};
      }
    }
  }
  if (unreached() == target.size()) refuse_places(part, places.space, target);
  for (Shares& own : shares_)
    for (Share& share : own)
      share.index = (share.index / width - rows.first) * columns.size() + share.index % width - columns.first;
  rows_ = {placement.rows.first + rows.first, placement.rows.first + rows.end};
  columns_ = {placement.columns.first + columns.first, placement.columns.first + columns.end};
}

size_t Regridding::unreached() const { return std::ranges::count_if(shares_, &Shares::empty); }

void Regridding::apply(std::span<const float> rectangle, std::span<float> locations) const {
  for (size_t location = 0; location < shares_.size(); ++location) {
    double sum = 0, weights = 0;
    for (const auto [cell, weight] : shares_[location]) {
      if (std::isnan(rectangle[cell])) continue;
      sum += weight * rectangle[cell];
      weights += weight;
    }
    locations[location] = weights > 0 ? static_cast<float>(sum / weights) : missing_value;
  }
}

}  // namespace eofcast::io
