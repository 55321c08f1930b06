#include "io/netcdf/structure.hpp"

#include <netcdf.h>

#include <algorithm>
#include <limits>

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

Role axis_role(const ArrayFile& file, const NetcdfVariable& variable) {
  const std::string name = lower_case(variable.name), units = lower_case(units_of(file, variable.id));
  const std::string standard = file.text(variable.id, "standard_name"),
                    axis = lower_case(file.text(variable.id, "axis"));
  const bool degrees = units.starts_with("deg"), flat = variable.dimensions.size() <= 1;
  if (are_time_units(units) || standard == "time" || (flat && axis == "t")) return Role::time;
  if (flat && is_one_of(name, {"time", "times", "valid_time", "date", "datetime"})) return Role::time;
  if (variable.is_axis && is_one_of(name, {"t", "year", "years"})) return Role::time;
  if (!variable.numeric) return Role::other;
  const bool named_lead = is_one_of(name, {"l", "step", "lead", "leadtime", "lead_time", "forecast_period"});
  if (flat && (standard == "forecast_period" || numbers_months(variable) || (name == "lead" && variable.is_axis) ||
               (named_lead && time_after(0, 0, units, Calendar::standard))))
    return Role::lead;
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
  if (standard == "realization") return Role::level;
  const bool vertical = axis == "z" || !file.text(variable.id, "positive").empty() ||
                        is_one_of(units, {"hpa", "pa", "mb", "mbar", "millibar", "millibars", "dbar"});
  return vertical || is_level_name(name) ? Role::level : Role::other;
}

/// How surely a time is that at which forecasts start. A lagged ensemble's nominal start goes before its members' own.
int start_merit(const ArrayFile& file, const NetcdfVariable& time) {
  if (time.role != Role::time || time.dimensions.size() > 1) return 0;
  if (time.name == "indexing_time") return 2;
  return file.text(time.id, "standard_name") == "forecast_reference_time" ||
         is_one_of(time.name, {"init", "init_time", "S", "forecast_reference_time", "reftime"});
}

int only_dimension(const NetcdfVariable& variable) { return variable.dimensions.empty() ? -1 : variable.dimensions[0]; }

std::vector<int> without(std::vector<int> dimensions, int dimension) {
  std::erase(dimensions, dimension);
  return dimensions;
}

}  // namespace

bool numbers_months(const NetcdfVariable& lead) {
  return is_one_of(lower_case(lead.name), {"forecastmonth", "fcmonth", "leadtime_month"});
}

bool is_start(const ArrayFile& file, const NetcdfVariable& time) { return start_merit(file, time) > 0; }

bool NetcdfVariable::has(int dimension) const { return std::ranges::find(dimensions, dimension) != dimensions.end(); }

Structure::Structure(const ArrayFile& file) : file_(file) {
  for (int id = 0; id < file.variable_count(); ++id) {
    NetcdfVariable variable{id, file.variable_name(id), file.dimensions(id), file.is_numeric(id)};
    const nc_type type = file.type(id);
    if (!variable.numeric && type != NC_CHAR && type != NC_STRING) continue;
    if (type == NC_CHAR && !variable.dimensions.empty()) variable.dimensions.pop_back();
    variable.is_axis = variable.dimensions.size() == 1 && file.dimension_name(variable.dimensions[0]) == variable.name;
    variable.role = axis_role(file, variable);
    variables_.push_back(std::move(variable));
  }
}

const NetcdfVariable* Structure::find(const std::string& reference, const NetcdfVariable* from) const {
  const int id = file_.find_variable(reference, from ? from->id : ArrayFile::global).value_or(ArrayFile::global);
  const auto found = std::ranges::find(variables_, id, &NetcdfVariable::id);
  return found == variables_.end() ? nullptr : &*found;
}

const NetcdfVariable* Structure::axis_of(int dimension) const {
  const auto found = std::ranges::find_if(
      variables_, [&](const NetcdfVariable& variable) { return variable.is_axis && variable.has(dimension); });
  return found == variables_.end() ? nullptr : &*found;
}

const NetcdfVariable* Structure::coordinate(Role role, const NetcdfVariable& subject,
                                            const std::vector<int>& dimensions) const {
  const std::string attribute = file_.text(subject.id, "coordinates");
  const std::vector<std::string_view> named = split(attribute);
  const NetcdfVariable* best = nullptr;
  int best_score = std::numeric_limits<int>::min();
  for (const NetcdfVariable& candidate : variables_) {
    const auto shared = [&](int dimension) { return std::ranges::find(dimensions, dimension) != dimensions.end(); };
    if (candidate.role != role || &candidate == &subject || !std::ranges::all_of(candidate.dimensions, shared))
      continue;
    const bool listed_by_subject = std::ranges::any_of(named, [&](std::string_view reference) {
      return reference.substr(reference.rfind('/') + 1) == candidate.name;
    });
    int score = 2 * listed_by_subject + 16 * !candidate.dimensions.empty();
    if (role == Role::time) {
      // A map of times, such as that of each cell's last observation, is data.
      if (candidate.dimensions.size() > 1 && !listed_by_subject && candidate.name != "valid_time") continue;
      const bool varies =
          std::ranges::any_of(candidate.dimensions, [&](int own) { return file_.dimension_length(own) > 1; });
      score += 64 * varies + 32 * are_time_units(units_of(file_, candidate.id)) + 3 * candidate.is_axis +
               8 * is_one_of(candidate.name, {"valid_time", "time_centered"}) +
               12 * (candidate.name == "verifying_time") - 6 * (start_merit(file_, candidate) > 0);
    } else if (role == Role::lead) {
      score += candidate.is_axis + 4 * numbers_months(candidate);
    } else {
      score += candidate.is_axis + 4 * (candidate.dimensions.size() > 1 && listed_by_subject);
    }
    score = 8 * score + std::min(7, file_.nearness(candidate.id, subject.id));
    if (score > best_score) std::tie(best, best_score) = std::pair(&candidate, score);
  }
  return best;
}

bool Structure::is_level(int dimension) const {
  const NetcdfVariable* axis = axis_of(dimension);
  return (axis && (axis->role == Role::level || axis->role == Role::lead)) ||
         is_level_name(lower_case(file_.dimension_name(dimension)));
}

void Structure::find_places(const NetcdfVariable& variable, const std::vector<int>& layers, AxisRoles& axes) const {
  axes.latitude = coordinate(Role::latitude, variable, variable.dimensions);
  axes.longitude = coordinate(Role::longitude, variable, variable.dimensions);
  if (axes.latitude && axes.longitude) {
    const std::vector<int> rows = without(axes.latitude->dimensions, axes.time_dimension);
    const std::vector<int> columns = without(axes.longitude->dimensions, axes.time_dimension);
    const bool crossed = rows.size() <= 1 && columns.size() <= 1;
    if (crossed || (rows.size() == 2 && rows == columns)) {
      if (!rows.empty() && (rows != columns || !crossed)) axes.row_dimension = rows.front();
      if (!columns.empty()) axes.column_dimension = columns.back();
      return;
    }
  }
  // With no positions, the axes are projected, or list stations, or are mere indices.
  axes.latitude = axes.longitude = nullptr;
  std::vector<int> open = without(without(variable.dimensions, axes.time_dimension), axes.version_dimension);
  std::erase_if(open, [&](int dimension) {
    return is_level(dimension) || dimension == axes.start_dimension || dimension == axes.lead_dimension ||
           std::ranges::count(layers, dimension) > 0;
  });
  if (!open.empty()) axes.column_dimension = open.back();
  if (open.size() < 2) return;
  axes.row_dimension = open[open.size() - 2];
  if (const NetcdfVariable* axis = axis_of(axes.row_dimension); axis && axis->role == Role::x)
    std::swap(axes.row_dimension, axes.column_dimension);
}

void Structure::find_forecast_axes(const NetcdfVariable& variable, bool by_start, AxisRoles& axes) const {
  const NetcdfVariable *lead = coordinate(Role::lead, variable, variable.dimensions), *start = nullptr;
  if (!lead || !axes.time) return;
  const auto merit = [&](const NetcdfVariable* time) {
    const bool fits = time && (time->dimensions.empty() || variable.has(time->dimensions[0]));
    return fits && start_merit(file_, *time) > 0 ? start_merit(file_, *time) + 4 * !time->dimensions.empty() : 0;
  };
  for (const NetcdfVariable& candidate : variables_)
    if (merit(&candidate) > merit(start)) start = &candidate;
  // Beside an axis of leads, a plain time is the start, unless it says that it is the valid time.
  const NetcdfVariable* plain = axes.time->dimensions.size() == 1 ? axes.time : find("time", &variable);
  if (!start && plain && (plain->dimensions.empty() || (plain->is_axis && variable.has(plain->dimensions[0]))) &&
      plain->role == Role::time && lead->is_axis && plain->name != "valid_time" &&
      (file_.text(plain->id, "standard_name") != "time" || numbers_months(*lead)))
    start = plain;
  if (!start) return;
  const int start_dimension = only_dimension(*start), lead_dimension = only_dimension(*lead);
  if (!without(without(axes.time->dimensions, start_dimension), lead_dimension).empty()) return;

  std::tie(axes.start, axes.lead) = std::pair(start, lead);
  std::tie(axes.start_dimension, axes.lead_dimension) = std::pair(start_dimension, lead_dimension);
  const auto varies = [&](int dimension) { return dimension >= 0 && file_.dimension_length(dimension) > 1; };
  if (start_merit(file_, *axes.time) > 0) axes.time = start;
  const bool by_lead = !by_start && !varies(start_dimension) && (varies(lead_dimension) || start_dimension < 0);
  axes.time_dimension = by_lead ? lead_dimension : start_dimension;
}

AxisRoles Structure::axes_of(const NetcdfVariable& variable, bool by_start, const std::vector<int>& layers) const {
  AxisRoles axes{.time = coordinate(Role::time, variable, variable.dimensions)};
  if (axes.time && !axes.time->dimensions.empty()) axes.time_dimension = axes.time->dimensions.back();
  for (const int dimension : variable.dimensions) {
    const std::string name = lower_case(file_.dimension_name(dimension));
    if (name == "expver") axes.version_dimension = dimension;
    if (axes.time && axes.time->has(dimension) && name == "time") axes.time_dimension = dimension;
  }
  find_forecast_axes(variable, by_start, axes);
  find_places(variable, layers, axes);
  axes.level_dimensions = variable.dimensions;
  for (const int taken : {axes.time_dimension, axes.row_dimension, axes.column_dimension, axes.version_dimension})
    std::erase(axes.level_dimensions, taken);
  return axes;
}

}  // namespace eofcast::io
