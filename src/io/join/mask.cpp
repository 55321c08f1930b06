#include "io/join/mask.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "io/container/members.hpp"
#include "io/dataset.hpp"
#include "io/join/grid_choice.hpp"
#include "io/join/nearest.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

Part open_mask(const std::string& path, const std::string& variable) {
  const std::vector<std::string> files = with_members({path}, "");
  if (files.size() > 1) throw UsageError("`mask`: expected one file, found {}", listed(files));
  const auto dataset = open_dataset(files.front(), {});
  std::vector<Offer> offers = dataset->offers();
  for (Offer& offer : offers) {
    const std::string name = lower_case(offer.variable.name);
    offer.merit = name.find("mask") != name.npos || name == "lsm";
  }
  const Offer* offer =
      find_offer(offers, variable.empty() ? obvious_variable(offers, path, "mask_variable") : variable);
  if (!offer) throw DataError("{} has no variable '{}'; it has {}", path, variable, listed(names_of(offers)));
  return dataset->part(offer->variable.name);
}

/// Half the widest spacing, and a little: a point further than this from every centre is off the grid.
double reach(std::vector<double> centres) {
  std::ranges::sort(centres);
  double widest = 0;
  for (size_t i = 1; i < centres.size(); ++i)
    if (centres[i] - centres[i - 1] < 90) widest = std::max(widest, centres[i] - centres[i - 1]);
  return widest / 2 + same_degrees;
}

/// The mask's cell under each location, or `none`.
std::vector<size_t> cells_under(const Places& places, const Layout& data, const Layout& mask) {
  const Space& space = places.space;
  std::vector<size_t> cells(space.size(), none);
  if (mask.kind == Layout::Kind::regular && !space.latitude.empty()) {
    const auto rows = nearest_indices(mask.y.values, space.latitude, reach(mask.y.values), false);
    const auto columns = nearest_indices(mask.x.values, space.longitude, reach(mask.x.values), true);
    for (size_t i = 0; i < cells.size(); ++i)
      if (rows[i] != none && columns[i] != none) cells[i] = rows[i] * mask.columns + columns[i];
    return cells;
  }
  if (mask.rows == data.rows && mask.columns == data.columns) {
    const Placement& placement = places.placements.front();
    for (size_t i = 0; i < placement.location.size(); ++i) {
      if (placement.location[i] == Placement::dropped) continue;
      cells[placement.location[i]] = (placement.rows.first + i / placement.columns.size()) * mask.columns +
                                     placement.columns.first + i % placement.columns.size();
    }
  }
  // Shape alone must do where either has no positions. It also tells apart the cells that share a position.
  if (mask.latitude.empty() || space.latitude.empty()) return cells;
  std::optional<CellFinder> finder;
  for (size_t i = 0; i < cells.size(); ++i) {
    const Point point = point_at(space.latitude[i], space.longitude[i]);
    if (cells[i] != none && distance(point, point_at(mask.latitude[cells[i]], mask.longitude[cells[i]])) <
                                same_degrees * std::numbers::pi / 180)
      continue;
    if (!finder) finder.emplace(mask);
    cells[i] = finder->under(point);
  }
  return cells;
}

}  // namespace

std::string apply_mask(Places& places, const Layout& layout, const std::string& path, const Source& source) {
  const Part mask = open_mask(path, source.mask_variable);
  const std::vector<size_t> cells = cells_under(places, layout, *mask.layout);
  if (std::ranges::count(cells, none) > 0)
    throw DataError(
        "{}: the mask does not cover the data ({}); give a mask that does, or narrow `latitude` and "
        "`longitude`",
        path, describe(places.space));
  require_memory(static_cast<double>(mask.layout->size()) * 3 * sizeof(float), path);
  std::vector<float> marks(mask.layout->size());
  mask.open()->read({{0, 1}, {0, mask.layout->rows}, {0, mask.layout->columns}}, marks);

  std::vector<size_t> kept;
  for (size_t location = 0; location < cells.size(); ++location) {
    const float mark = marks[cells[location]];
    const auto is_mark = [&](double value) { return static_cast<float>(value) == mark; };
    if (source.mask_keep.empty() ? mark != 0 && !std::isnan(mark) : std::ranges::any_of(source.mask_keep, is_mark))
      kept.push_back(location);
  }
  if (kept.empty()) throw DataError("{}: the mask keeps no location; name the values to keep with `mask_keep`", path);
  keep_locations(places, kept);
  return fmt::format("The mask keeps {} of {}: those where {} is {}.", kept.size(), counted(cells.size(), "location"),
                     mask.variable.name, source.mask_keep.empty() ? "not zero" : "one of `mask_keep`");
}

}  // namespace eofcast::io
