#include "io/netcdf/netcdf_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "io/geometry.hpp"
#include "io/limits.hpp"
#include "io/netcdf/packing.hpp"
#include "io/netcdf/projection.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// A coordinate's value at each cell. One that also varies in time, as WRF's do, gives its first.
std::vector<double> at_cells(const ArrayFile& file, const NetcdfVariable& variable, const AxisRoles& axes) {
  const std::vector<double> stored = unpacked_values(file, variable.id);
  if (stored.empty()) throw DataError("{}: {} is empty", file.path(), variable.name);
  size_t row_stride = 0, column_stride = 0, stride = 1;
  for (size_t i = variable.dimensions.size(); i-- > 0;) {
    const int dimension = variable.dimensions[i];
    if (dimension == axes.row_dimension) row_stride = stride;
    if (dimension == axes.column_dimension) column_stride = stride;
    stride *= file.dimension_length(dimension);
  }
  std::vector<double> values;
  const size_t rows = length_of(file, axes.row_dimension), columns = length_of(file, axes.column_dimension);
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < columns; ++column)
      values.push_back(stored[row * row_stride + column * column_stride]);
  return values;
}

void read_positions(const ArrayFile& file, const AxisRoles& axes, Layout& layout) {
  layout.latitude = at_cells(file, *axes.latitude, axes);
  layout.longitude = at_cells(file, *axes.longitude, axes);
  const bool radians = units_of(file, axes.latitude->id).starts_with("rad");
  for (size_t cell = 0; cell < layout.size(); ++cell) {
    double &latitude = layout.latitude[cell], &longitude = layout.longitude[cell];
    if (radians)
      std::tie(latitude, longitude) = std::pair(latitude * 180 / std::numbers::pi, longitude * 180 / std::numbers::pi);
    if (!(std::abs(latitude) <= 90.001 && std::abs(longitude) <= 720)) latitude = longitude = std::nan("");
  }
}

std::vector<double> areas_from_corners(const Structure& structure, const AxisRoles& axes, size_t cells) {
  const ArrayFile& file = structure.file();
  const NetcdfVariable* latitudes = structure.find(file.text(axes.latitude->id, "bounds"), axes.latitude);
  const NetcdfVariable* longitudes = structure.find(file.text(axes.longitude->id, "bounds"), axes.longitude);
  const std::vector<int>& own = axes.latitude->dimensions;
  if (!latitudes || !longitudes || latitudes->dimensions != longitudes->dimensions ||
      latitudes->dimensions.size() != own.size() + 1 ||
      !std::equal(own.begin(), own.end(), latitudes->dimensions.begin()))
    return {};
  const std::vector<double> ys = unpacked_values(file, latitudes->id), xs = unpacked_values(file, longitudes->id);
  std::vector<Point> corners(file.dimension_length(latitudes->dimensions.back()));
  if (corners.size() < 3 || ys.size() != cells * corners.size()) return {};
  const double unit = units_of(file, axes.latitude->id).starts_with("rad") ? 180 / std::numbers::pi : 1;
  std::vector<double> areas;
  for (size_t at = 0; at < ys.size(); at += corners.size()) {
    for (size_t i = 0; i < corners.size(); ++i) corners[i] = point_at(ys[at + i] * unit, xs[at + i] * unit);
    areas.push_back(polygon_area(corners));
  }
  return areas;
}

/// The areas that the file states or that its cell corners imply; else none.
std::vector<double> stated_areas(const Structure& structure, const NetcdfVariable& variable, const AxisRoles& axes,
                                 size_t cells) {
  const std::string measures = structure.file().text(variable.id, "cell_measures");
  const std::vector<std::string_view> words = split(measures, ": ");
  const auto key = std::ranges::find(words, "area");
  const NetcdfVariable* area = words.end() - key >= 2 ? structure.find(std::string(key[1]), &variable) : nullptr;
  std::vector<double> areas;
  if (area && area->numeric && area->has(axes.column_dimension)) {
    areas = at_cells(structure.file(), *area, axes);
  } else if (axes.latitude) {
    areas = areas_from_corners(structure, axes, cells);
  }
  std::ranges::replace_if(
      areas, [](double value) { return !(value > 0); }, 0);
  return std::ranges::any_of(areas, [](double value) { return value > 0; }) ? areas : std::vector<double>{};
}

/// How well a variable names stations; 0 if it does not.
int naming_merit(const ArrayFile& file, const NetcdfVariable& variable) {
  const std::string name = lower_case(variable.name);
  if (is_one_of(name, {"station_name", "site_name", "name", "station_names"})) return 4;
  if (lower_case(file.text(variable.id, "cf_role")) == "timeseries_id") return 3;
  if (is_one_of(name, {"station", "station_id", "site", "site_id", "stid", "id"})) return 2;
  return variable.is_axis ? 1 : 0;
}

std::vector<std::string> names_along(const Structure& structure, int dimension) {
  const ArrayFile& file = structure.file();
  const NetcdfVariable* best = nullptr;
  for (const NetcdfVariable& variable : structure.variables())
    if (variable.dimensions == (dimension < 0 ? std::vector<int>{} : std::vector{dimension}) &&
        naming_merit(file, variable) > (best ? naming_merit(file, *best) : 0))
      best = &variable;
  std::vector<std::string> names;
  if (best && !best->numeric) {
    for (const std::string& name : file.strings(best->id)) names.emplace_back(trim(name));
  } else if (best || dimension >= 0) {
    for (const double number : best ? file.values(best->id) : read_axis(structure, dimension).values)
      names.push_back(fmt::format("{:.12g}", number));
  }
  return names;
}

std::vector<std::string> station_names(const Structure& structure, const NetcdfVariable& variable,
                                       const AxisRoles& axes) {
  std::vector<std::string> names = names_along(structure, axes.column_dimension);
  if (names.empty()) names = {variable.name};
  if (length_of(structure.file(), axes.row_dimension) > 1) {
    const std::vector<std::string> columns = std::exchange(names, {});
    for (const std::string& row : names_along(structure, axes.row_dimension))
      for (const std::string& column : columns) names.push_back(fmt::format("{} {}", row, column));
  }
  std::set<std::string> taken;
  for (size_t i = 0; i < names.size(); ++i)
    while (names[i].empty() || !taken.insert(names[i]).second) names[i] += fmt::format("#{}", i + 1);
  return names;
}

/// The attribute is a name, or a list such as "crs: x y wgs84: lat lon".
const NetcdfVariable* mapping_of(const Structure& structure, const NetcdfVariable& variable, const Layout& layout) {
  const std::string attribute = structure.file().text(variable.id, "grid_mapping");
  const std::vector<std::string_view> words = split(attribute, " :");
  std::string_view chosen = words.empty() ? "" : words.front(), current;
  for (const std::string_view word : words) {
    if (*(word.data() + word.size()) == ':') current = word;
    if (word == layout.x.name) chosen = current;
  }
  return structure.find(std::string(chosen), &variable);
}

Axis position_axis(const Structure& structure, const NetcdfVariable& variable, int dimension) {
  const ArrayFile& file = structure.file();
  return {dimension < 0 ? variable.name : file.dimension_name(dimension), "",
          at_cells(file, variable, {.column_dimension = dimension})};
}

}  // namespace

Axis read_axis(const Structure& structure, int dimension) {
  const ArrayFile& file = structure.file();
  if (const NetcdfVariable* axis = structure.axis_of(dimension); axis && axis->numeric)
    return {axis->name, units_of(file, axis->id), unpacked_values(file, axis->id)};
  require_memory(static_cast<double>(file.dimension_length(dimension)) * sizeof(double), file.path());
  Axis axis{file.dimension_name(dimension), "", std::vector<double>(file.dimension_length(dimension))};
  std::iota(axis.values.begin(), axis.values.end(), 0.0);
  return axis;
}

Layout read_layout(const Structure& structure, const NetcdfVariable& variable, const AxisRoles& axes) {
  const ArrayFile& file = structure.file();
  Layout layout{.rows = length_of(file, axes.row_dimension), .columns = length_of(file, axes.column_dimension)};
  const double cells = static_cast<double>(layout.rows) * static_cast<double>(layout.columns);
  require_at_most(cells, most_cells, "cells", file.path());
  if (cells == 0) throw DataError("{}: {} has no locations", file.path(), variable.name);
  if (axes.latitude) {
    const bool by_rows = axes.latitude->has(axes.row_dimension), by_columns = axes.latitude->has(axes.column_dimension);
    if (!by_columns && (by_rows || axes.column_dimension >= 0))
      return Layout::of_grid(position_axis(structure, *axes.latitude, axes.row_dimension),
                             position_axis(structure, *axes.longitude, axes.column_dimension));
  }
  require_memory(cells * 150, fmt::format("{}: a grid of {:.0f} cells", file.path(), cells));
  if (axes.latitude) read_positions(file, axes, layout);
  if (axes.row_dimension >= 0) {
    layout.y = read_axis(structure, axes.row_dimension);
    layout.x = read_axis(structure, axes.column_dimension);
    const NetcdfVariable* mapping = mapping_of(structure, variable, layout);
    if (mapping && !axes.latitude) unproject(file, mapping->id, layout);
    if (!layout.latitude.empty()) layout.kind = Layout::Kind::curvilinear;
  }
  layout.area = stated_areas(structure, variable, axes, layout.size());
  if (layout.kind == Layout::Kind::stations) layout.names = station_names(structure, variable, axes);
  if (layout.kind == Layout::Kind::curvilinear && layout.area.empty()) layout.area = areas_from_centres(layout);
  return layout;
}

}  // namespace eofcast::io
