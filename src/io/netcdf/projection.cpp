#include "io/netcdf/projection.hpp"

#include <proj.h>

#include <array>
#include <cmath>
#include <memory>

#include "core/error.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace eofcast::io {
namespace {

using Names = std::pair<const char*, const char*>;

/// CF's names and PROJ's.
constexpr std::array projections = {
    Names{"polar_stereographic", "stere"},          Names{"stereographic", "stere"},
    Names{"lambert_conformal_conic", "lcc"},        Names{"lambert_azimuthal_equal_area", "laea"},
    Names{"lambert_cylindrical_equal_area", "cea"}, Names{"albers_conical_equal_area", "aea"},
    Names{"azimuthal_equidistant", "aeqd"},         Names{"mercator", "merc"},
    Names{"transverse_mercator", "tmerc"},          Names{"sinusoidal", "sinu"}};
constexpr std::array parameters = {
    Names{"latitude_of_projection_origin", "lat_0"},   Names{"straight_vertical_longitude_from_pole", "lon_0"},
    Names{"longitude_of_central_meridian", "lon_0"},   Names{"longitude_of_projection_origin", "lon_0"},
    Names{"scale_factor_at_projection_origin", "k_0"}, Names{"scale_factor_at_central_meridian", "k_0"}};

double number_or(const ArrayFile& file, int mapping, const char* attribute, double absent) {
  const std::vector<double> numbers = file.numbers(mapping, attribute);
  return numbers.empty() ? absent : numbers[0];
}

std::string figure_of_earth(const ArrayFile& file, int mapping) {
  const auto number = [&](const char* attribute) { return number_or(file, mapping, attribute, 0); };
  const double major = number("semi_major_axis"), minor = number("semi_minor_axis");
  if (major > 0 && minor > 0) return fmt::format(" +a={} +b={}", major, minor);
  if (major > 0 && number("inverse_flattening") > 0)
    return fmt::format(" +a={} +rf={}", major, number("inverse_flattening"));
  const double radius = std::max(major, number("earth_radius"));
  return radius > 0 ? fmt::format(" +R={}", radius) : " +ellps=WGS84";
}

/// Empty for a mapping that is not known.
std::string definition(const ArrayFile& file, int mapping, const std::string& kind) {
  if (kind == "rotated_latitude_longitude")
    return fmt::format("+proj=ob_tran +o_proj=longlat +R=1 +o_lat_p={} +o_lon_p={} +lon_0={}",
                       number_or(file, mapping, "grid_north_pole_latitude", 90),
                       number_or(file, mapping, "north_pole_grid_longitude", 0),
                       number_or(file, mapping, "grid_north_pole_longitude", 0) + 180);
  std::string text;
  for (const auto& [name, code] : projections)
    if (kind == name) text = fmt::format("+proj={}{}", code, figure_of_earth(file, mapping));
  if (text.empty()) return text;
  for (const auto& [name, code] : parameters)
    if (const auto value = file.numbers(mapping, name); !value.empty()) text += fmt::format(" +{}={}", code, value[0]);
  // A standard parallel tells the pole, and pyproj gives no more.
  if (kind == "polar_stereographic" && file.numbers(mapping, "latitude_of_projection_origin").empty())
    text += fmt::format(" +lat_0={}", std::copysign(90, number_or(file, mapping, "standard_parallel", 90)));
  if (const auto parallels = file.numbers(mapping, "standard_parallel"); !parallels.empty())
    text += fmt::format(" +lat_ts={0} +lat_1={0} +lat_2={1}", parallels.front(), parallels.back());
  return text;
}

}  // namespace

void unproject(const ArrayFile& file, int mapping, Layout& layout) {
  const std::string kind = file.text(mapping, "grid_mapping_name");
  if (kind == "latitude_longitude") {
    layout = Layout::of_grid(layout.y, layout.x);
    return;
  }
  const std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context(proj_context_create(),
                                                                             proj_context_destroy);
  proj_log_func(context.get(), nullptr, [](void*, int, const char*) {});
  const std::string text = definition(file, mapping, kind);
  const std::unique_ptr<PJ, decltype(&proj_destroy)> projection(
      text.empty() ? nullptr : proj_create(context.get(), text.c_str()), proj_destroy);
  const auto metres = find_conversion(layout.x.units.empty() ? "m" : layout.x.units, "m");
  const bool rotated = kind == "rotated_latitude_longitude";
  if (!projection || (!rotated && !metres))
    throw DataError(
        "{}: cannot place the grid of the mapping '{}'; add variables of latitude and longitude to the file",
        file.path(), excerpt(kind));

  const double scale = rotated ? proj_torad(1) : metres.value_or(Conversion{}).scale;
  const double east = number_or(file, mapping, "false_easting", 0),
               north = number_or(file, mapping, "false_northing", 0);
  for (const double y : layout.y.values) {
    for (const double x : layout.x.values) {
      const PJ_COORD point =
          proj_trans(projection.get(), PJ_INV, proj_coord((x - east) * scale, (y - north) * scale, 0, 0));
      const bool on_globe = std::isfinite(point.lp.phi);
      layout.latitude.push_back(on_globe ? proj_todeg(point.lp.phi) : std::nan(""));
      layout.longitude.push_back(on_globe ? proj_todeg(point.lp.lam) : std::nan(""));
    }
  }
}

}  // namespace eofcast::io
