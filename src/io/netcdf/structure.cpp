#include "io/netcdf/structure.hpp"

#include <netcdf.h>

#include <algorithm>

#include "io/netcdf/packing.hpp"
#include "io/text.hpp"
#include "io/time/time_units.hpp"

namespace eofcast::io {
namespace {

bool is_level_name(std::string_view name) {
  for (const std::string_view start : {"lev", "plev", "zlev", "olev", "depth", "pres", "height", "alt", "isobaric",
                                       "z_", "s_rho", "st_ocean", "ens", "member", "realization", "model_level"})
    if (name.starts_with(start)) return true;
  return is_one_of(name, {"z", "p", "number", "step", "lead"});
}

/// As in lat, nav_lat, lat_rho, TLAT and XLAT.
bool names_position(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::vector<std::string_view> pieces = split(name, "_");
  const auto is_word = [&](std::string_view piece) {
    return is_one_of(piece, words) ||
           (std::string_view("tuvx").find(piece[0]) != piece.npos && is_one_of(piece.substr(1), words));
  };
  return pieces.size() <= 2 && std::ranges::any_of(pieces, is_word);
}

Role role_of(const NetcdfFile& file, const NetcdfVariable& variable) {
  const std::string name = lower_case(variable.name), units = lower_case(units_of(file, variable.id));
  const std::string standard = file.text(variable.id, "standard_name"),
                    axis = lower_case(file.text(variable.id, "axis"));
  const bool degrees = units.starts_with("deg"), flat = variable.dimensions.size() <= 1;
  if (are_time_units(units) || standard == "time" || (flat && axis == "t")) return Role::time;
  if (flat && is_one_of(name, {"time", "times", "valid_time", "date", "datetime"})) return Role::time;
  if (variable.is_axis && is_one_of(name, {"t", "year", "years"})) return Role::time;
  if (!variable.numeric) return Role::other;
  if (standard == "grid_latitude" || standard == "projection_y_coordinate" || name == "rlat") return Role::y;
  if (standard == "grid_longitude" || standard == "projection_x_coordinate" || name == "rlon") return Role::x;
  const auto points = [&](char way, std::string_view word) {
    return is_one_of(units.substr(0, 6), {"degree"}) && units.size() > 6 &&
           (units.ends_with(word) || (units.back() == way && units.size() <= 9));
  };
  if (standard == "latitude" || points('n', "north")) return Role::latitude;
  if (standard == "longitude" || points('e', "east")) return Role::longitude;
  if (units.empty() || degrees) {
    if (names_position(name, {"lat", "lats", "latitude", "latitudes", "geolat"})) return Role::latitude;
    if (names_position(name, {"lon", "lons", "long", "longitude", "longitudes", "geolon"})) return Role::longitude;
  }
  if (!variable.is_axis) return Role::other;
  if (axis == "y" || is_one_of(name, {"y", "yc", "ygrid"})) return degrees ? Role::latitude : Role::y;
  if (axis == "x" || is_one_of(name, {"x", "xc", "xgrid"})) return degrees ? Role::longitude : Role::x;
  const bool vertical = axis == "z" || !file.text(variable.id, "positive").empty() ||
                        is_one_of(units, {"hpa", "pa", "mb", "mbar", "millibar", "millibars", "dbar"});
  return vertical || is_level_name(name) ? Role::level : Role::other;
}

std::vector<int> without(std::vector<int> dimensions, int dimension) {
  std::erase(dimensions, dimension);
  return dimensions;
}

}  // namespace

bool NetcdfVariable::has(int dimension) const { return std::ranges::find(dimensions, dimension) != dimensions.end(); }

Structure::Structure(const NetcdfFile& file) : file_(file) {
  for (int id = 0; id < file.variable_count(); ++id) {
    NetcdfVariable variable{id, file.variable_name(id), file.dimensions(id), file.is_numeric(id)};
    nc_type type = NC_NAT;
    file.check(nc_inq_vartype(file.id(), id, &type), "read a variable's type");
    if (!variable.numeric && type != NC_CHAR && type != NC_STRING) continue;
    if (type == NC_CHAR && !variable.dimensions.empty()) variable.dimensions.pop_back();
    variable.is_axis = variable.dimensions.size() == 1 && file.dimension_name(variable.dimensions[0]) == variable.name;
    variable.role = role_of(file, variable);
    variables_.push_back(std::move(variable));
  }
}

const NetcdfVariable* Structure::find(const std::string& name) const {
  const auto found = std::ranges::find(variables_, name, &NetcdfVariable::name);
  return found == variables_.end() ? nullptr : &*found;
}

const NetcdfVariable* Structure::axis_of(int dimension) const {
  const NetcdfVariable* variable = find(file_.dimension_name(dimension));
  return variable && variable->is_axis ? variable : nullptr;
}

const NetcdfVariable* Structure::coordinate(Role role, const NetcdfVariable& subject,
                                            const std::vector<int>& dimensions) const {
  const std::string attribute = file_.text(subject.id, "coordinates");
  const std::vector<std::string_view> named = split(attribute);
  const NetcdfVariable* best = nullptr;
  int best_score = -1;
  for (const NetcdfVariable& candidate : variables_) {
    const auto shared = [&](int dimension) { return std::ranges::find(dimensions, dimension) != dimensions.end(); };
    if (candidate.role != role || &candidate == &subject || !std::ranges::all_of(candidate.dimensions, shared))
      continue;
    const bool listed_by_subject = std::ranges::find(named, candidate.name) != named.end();
    int score = 2 * listed_by_subject + 16 * !candidate.dimensions.empty();
    if (role == Role::time) {
      // A map of times, such as that of each cell's last observation, is data.
      if (candidate.dimensions.size() > 1 && !listed_by_subject) continue;
      const bool varies = !candidate.dimensions.empty() && file_.dimension_length(candidate.dimensions[0]) > 1;
      score += 64 * varies + 32 * are_time_units(units_of(file_, candidate.id)) + 3 * candidate.is_axis +
               8 * is_one_of(candidate.name, {"valid_time", "time_centered"});
    } else {
      score += candidate.is_axis + 4 * (candidate.dimensions.size() > 1 && listed_by_subject);
    }
    if (score > best_score) std::tie(best, best_score) = std::pair(&candidate, score);
  }
  return best;
}

bool Structure::is_level(int dimension) const {
  const NetcdfVariable* axis = axis_of(dimension);
  return (axis && axis->role == Role::level) || is_level_name(lower_case(file_.dimension_name(dimension)));
}

void Structure::find_places(const NetcdfVariable& variable, Shape& shape) const {
  shape.latitude = coordinate(Role::latitude, variable, variable.dimensions);
  shape.longitude = coordinate(Role::longitude, variable, variable.dimensions);
  if (shape.latitude && shape.longitude) {
    const std::vector<int> rows = without(shape.latitude->dimensions, shape.time_dimension);
    const std::vector<int> columns = without(shape.longitude->dimensions, shape.time_dimension);
    const bool crossed = rows.size() <= 1 && columns.size() <= 1;
    if (crossed || (rows.size() == 2 && rows == columns)) {
      if (!rows.empty() && (rows != columns || !crossed)) shape.row_dimension = rows.front();
      if (!columns.empty()) shape.column_dimension = columns.back();
      return;
    }
  }
  // With no positions, the axes are projected, or list stations, or are mere indices.
  shape.latitude = shape.longitude = nullptr;
  std::vector<int> open = without(without(variable.dimensions, shape.time_dimension), shape.version_dimension);
  std::erase_if(open, [&](int dimension) { return is_level(dimension); });
  if (!open.empty()) shape.column_dimension = open.back();
  if (open.size() < 2) return;
  shape.row_dimension = open[open.size() - 2];
  if (const NetcdfVariable* axis = axis_of(shape.row_dimension); axis && axis->role == Role::x)
    std::swap(shape.row_dimension, shape.column_dimension);
}

Shape Structure::shape_of(const NetcdfVariable& variable) const {
  Shape shape{.time = coordinate(Role::time, variable, variable.dimensions)};
  if (shape.time && !shape.time->dimensions.empty()) shape.time_dimension = shape.time->dimensions.back();
  for (const int dimension : variable.dimensions) {
    const std::string name = lower_case(file_.dimension_name(dimension));
    if (name == "expver") shape.version_dimension = dimension;
    if (shape.time && shape.time->has(dimension) && name == "time") shape.time_dimension = dimension;
  }
  find_places(variable, shape);
  shape.level_dimensions = variable.dimensions;
  for (const int taken : {shape.time_dimension, shape.row_dimension, shape.column_dimension, shape.version_dimension})
    std::erase(shape.level_dimensions, taken);
  return shape;
}

}  // namespace eofcast::io
