#include "io/join/grid_choice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "io/geometry.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// What the coordinates, weights and maps of one cell take.
constexpr double bytes_per_cell = 100;

struct AxisChoice {
  std::vector<size_t> indices;
  std::vector<double> values;
};

template <class Wanted>
AxisChoice ascending(const Axis& axis, const std::string& path, Wanted wanted) {
  AxisChoice choice;
  for (size_t i = 0; i < axis.values.size(); ++i) {
    if (!(std::abs(axis.values[i]) < 1000))
      throw DataError("{}: {} has the value {}, which is no position in degrees", path, axis.name, axis.values[i]);
    if (wanted(axis.values[i])) choice.indices.push_back(i);
  }
  std::ranges::stable_sort(choice.indices, {}, [&](size_t i) { return axis.values[i]; });
  for (const size_t i : choice.indices) choice.values.push_back(axis.values[i]);
  if (const auto twice = std::ranges::adjacent_find(choice.values); twice != choice.values.end())
    throw DataError("{}: {} has the value {} twice", path, axis.name, *twice);
  return choice;
}

/// Puts ascending longitudes in the order in which they lie on the globe. Returns whether they circle it.
bool order_around_globe(AxisChoice& choice) {
  std::vector<double>& values = choice.values;
  while (values.back() - values.front() > 360 - same_degrees) {  // a first column repeated at the end
    values.pop_back();
    choice.indices.pop_back();
  }
  size_t after_widest = 0;
  double widest = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    if (values[i] - values[i - 1] <= widest) continue;
    widest = values[i] - values[i - 1];
    after_widest = i;
  }
  const double seam = values.front() + 360 - values.back();
  if (widest <= 1.5 * seam) return values.size() > 2 && seam <= 1.5 * widest;
  // The region lies across the file's seam: 350...10 becomes -10...10, and 170...-170 becomes 170...190.
  const bool from_greenwich = values.back() > 180 + same_degrees;
  for (size_t i = 0; i < values.size(); ++i) {
    if (from_greenwich && i >= after_widest) values[i] -= 360;
    if (!from_greenwich && i < after_widest) values[i] += 360;
  }
  const auto start = static_cast<std::ptrdiff_t>(after_widest);
  std::rotate(values.begin(), values.begin() + start, values.end());
  std::rotate(choice.indices.begin(), choice.indices.begin() + start, choice.indices.end());
  return false;
}

CellChoice choose_regular(const Layout& layout, const Box& box, const std::string& path) {
  if (std::ranges::any_of(layout.y.values, [](double latitude) { return std::abs(latitude) > 90 + same_degrees; }))
    throw DataError("{}: {} runs past 90 degrees, so it is not a latitude", path, layout.y.name);
  const AxisChoice rows = ascending(layout.y, path, [&](double y) { return box.contains(y, box.west); });
  AxisChoice columns = ascending(layout.x, path, [&](double x) { return box.contains(box.south, x); });
  if (rows.values.empty() || columns.values.empty()) return {};
  const bool wraps = order_around_globe(columns);

  const size_t width = columns.values.size(), count = rows.values.size() * width;
  require_memory(static_cast<double>(count) * bytes_per_cell, fmt::format("{}: a grid of {} cells", path, count));
  std::vector<size_t> cells(count);
  std::iota(cells.begin(), cells.end(), size_t{0});
  CellChoice choice{Space::of_grid(rows.values, columns.values, std::move(cells))};
  choice.space.grid.y.name = layout.y.name;
  choice.space.grid.x.name = layout.x.name;
  choice.space.grid.wraps = wraps;
  const std::vector<double> heights = relative_widths(rows.values), widths = relative_widths(columns.values);
  for (size_t cell = 0; cell < count; ++cell) {
    choice.space.weight[cell] *= heights[cell / width] * widths[cell % width];
    choice.cells.push_back(rows.indices[cell / width] * layout.columns + columns.indices[cell % width]);
  }
  return choice;
}

/// The cells of a layout that lists its positions, without the grid around them.
CellChoice choose_listed(const Layout& layout, const std::optional<Box>& box) {
  CellChoice choice;
  const bool placed = !layout.latitude.empty();
  for (size_t cell = 0; cell < layout.size(); ++cell) {
    if (box && !box->contains(layout.latitude[cell], layout.longitude[cell])) continue;
    if (layout.kind == Layout::Kind::curvilinear && std::isnan(layout.latitude[cell] + layout.longitude[cell]))
      continue;
    choice.cells.push_back(cell);
    if (!layout.names.empty()) choice.space.names.push_back(layout.names[cell]);
    if (placed) choice.space.latitude.push_back(layout.latitude[cell]);
    if (placed) choice.space.longitude.push_back(layout.longitude[cell]);
    choice.space.weight.push_back(layout.area.empty() ? 1 : layout.area[cell]);
  }
  return choice;
}

bool ends_touch(const Layout& layout) {
  if (layout.columns < 4) return false;
  const auto at = [&](size_t column) {
    const size_t cell = layout.rows / 2 * layout.columns + column;
    return point_at(layout.latitude[cell], layout.longitude[cell]);
  };
  return distance(at(layout.columns - 1), at(0)) < 1.5 * distance(at(0), at(1));
}

Axis part_of(const Axis& axis, IndexRange range) {
  return {axis.name, axis.units, {axis.values.data() + range.first, axis.values.data() + range.end}};
}

/// Puts the smallest rectangle of a curvilinear layout around the chosen cells.
void frame(CellChoice& choice, const Layout& layout) {
  const IndexRange rows{choice.cells.front() / layout.columns, choice.cells.back() / layout.columns + 1};
  IndexRange columns{layout.columns, 0};
  for (const size_t cell : choice.cells)
    columns = {std::min(columns.first, cell % layout.columns), std::max(columns.end, cell % layout.columns + 1)};
  Grid& grid = choice.space.grid;
  grid = {part_of(layout.y, rows), part_of(layout.x, columns)};
  grid.wraps = columns.size() == layout.columns && ends_touch(layout);
  for (size_t row = rows.first; row < rows.end; ++row) {
    for (size_t column = columns.first; column < columns.end; ++column) {
      grid.latitude.push_back(layout.latitude[row * layout.columns + column]);
      grid.longitude.push_back(layout.longitude[row * layout.columns + column]);
    }
  }
  for (const size_t cell : choice.cells)
    choice.space.cells.push_back((cell / layout.columns - rows.first) * columns.size() + cell % layout.columns -
                                 columns.first);
}

std::string extent(const std::vector<double>& latitudes, const std::vector<double>& longitudes) {
  const auto range = [](const std::vector<double>& values) {
    double least = missing_value, most = missing_value;
    for (const double value : values) {
      least = std::fmin(least, value);
      most = std::fmax(most, value);
    }
    return fmt::format("{:g} to {:g}", least, most);
  };
  return fmt::format("latitude {}, longitude {}", range(latitudes), range(longitudes));
}

}  // namespace

CellChoice choose_from(const Layout& layout, const std::optional<Box>& box, const std::string& path) {
  const bool regular = layout.kind == Layout::Kind::regular;
  if (box && !regular && layout.latitude.empty())
    throw UsageError("{} gives no positions, so `latitude` and `longitude` cannot apply; pick stations with `variable`",
                     path);
  if (layout.size() == 0) throw DataError("{}: the file has no locations", path);
  CellChoice choice = regular ? choose_regular(layout, box.value_or(Box{}), path) : choose_listed(layout, box);
  if (choice.cells.empty())
    throw DataError("{}: the box of `latitude` and `longitude` is empty; the file covers {}", path,
                    regular ? extent(layout.y.values, layout.x.values) : extent(layout.latitude, layout.longitude));
  if (layout.kind == Layout::Kind::curvilinear) frame(choice, layout);
  return choice;
}

std::vector<size_t> nearest_indices(const std::vector<double>& values, const std::vector<double>& wanted,
                                    double tolerance, bool circular) {
  const auto key = [&](double value) { return circular ? value - 360 * std::floor(value / 360) : value; };
  std::vector<std::pair<double, size_t>> sorted;
  for (size_t i = 0; i < values.size(); ++i)
    if (std::isfinite(values[i])) sorted.emplace_back(key(values[i]), i);
  std::ranges::sort(sorted);
  std::vector<size_t> found(wanted.size(), none);
  for (size_t i = 0; i < wanted.size() && !sorted.empty(); ++i) {
    const size_t above = std::ranges::lower_bound(sorted, std::pair(key(wanted[i]), size_t{0})) - sorted.begin();
    double best = tolerance;
    for (const size_t at : {above % sorted.size(), (above + sorted.size() - 1) % sorted.size()}) {
      const double apart = sorted[at].first - wanted[i];
      const double away = std::abs(circular ? std::remainder(apart, 360) : apart);
      if (!(away < best)) continue;
      best = away;
      found[i] = sorted[at].second;
    }
  }
  return found;
}

std::string describe(const Space& space) {
  const std::string where = space.latitude.empty() ? "" : ", " + extent(space.latitude, space.longitude);
  if (!space.is_grid())
    return fmt::format("{} ({}){}", counted(space.size(), "station"), listed(space.names, 8), where);
  return fmt::format("{} x {} {}cells{}", space.grid.rows(), space.grid.columns(),
                     space.grid.curvilinear() ? "curvilinear " : "", where);
}

}  // namespace eofcast::io
