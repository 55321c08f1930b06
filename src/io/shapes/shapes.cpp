#include "io/shapes/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/shapes/features.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

std::string attribute_of(const ShapeFeature& feature, const std::string& name) {
  for (const auto& [key, value] : feature.attributes)
    if (key == name) return value;
  return {};
}

/// The attribute that tells the most features apart. Of equals, one that is called a name beats one of words, and that
/// one of codes.
std::string naming_attribute(const std::vector<ShapeFeature>& features, const std::vector<std::string>& names) {
  const auto merit = [&](const std::string& name) {
    std::set<std::string> values;
    for (const ShapeFeature& feature : features) values.insert(attribute_of(feature, name));
    values.erase("");
    const auto is_word = [](const std::string& value) { return std::ranges::none_of(value, is_digit); };
    // A few districts of a country share their name, while its codes never do.
    const bool tells_apart = 10 * values.size() >= 9 * features.size();
    return std::tuple(tells_apart, 2 * std::ranges::count_if(values, is_word) > std::ssize(values),
                      lower_case(name).find("name") != std::string::npos, values.size());
  };
  return names.empty() ? "" : *std::ranges::max_element(names, {}, merit);
}

void name_districts(const std::vector<ShapeFeature>& features, const std::string& path, std::string attribute,
                    ShapeSet& set) {
  std::vector<std::string> names;
  for (const ShapeFeature& feature : features)
    for (const auto& [key, value] : feature.attributes)
      if (std::ranges::count(names, key) == 0) names.push_back(key);
  if (attribute.empty()) {
    attribute = naming_attribute(features, names);
    if (names.size() > 1)
      set.notes.push_back(
          fmt::format("The districts are named by their attribute {}; bulletin.district_name chooses another.",
                      excerpt(attribute)));
  } else if (std::ranges::count(names, attribute) == 0) {
    throw UsageError("bulletin.district_name: expected an attribute of {} ({}), found \"{}\"", path, listed(names),
                     attribute);
  }
  std::map<std::string, int> uses;
  for (size_t i = 0; i < features.size(); ++i) {
    std::string& name = set.shapes[i].name = attribute_of(features[i], attribute);
    if (name.empty()) name = fmt::format("District {}", i + 1);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
  }
}

}  // namespace

ShapeSet read_shapes(const std::string& path, const ShapeChoice& choice) {
  if (!std::filesystem::is_regular_file(path)) throw DataError("{}: no such file", path);
  const std::string suffix = lower_case(std::filesystem::path(path).extension().string());
  if (!is_one_of(suffix, {".shp", ".geojson", ".json", ".nc"}))
    throw UsageError("{}: expected a shapefile (.shp, unpacked), GeoJSON (.geojson or .json) or GMT's dcw-gmt.nc",
                     path);
  const std::vector<ShapeFeature> features = suffix == ".shp" ? read_shapefile(path, choice.districts)
                                             : suffix == ".nc"
                                                 ? read_chart_of_the_world(path, choice.country, choice.districts)
                                                 : read_geojson(path);
  ShapeSet set{.credit = suffix == ".nc" ? "the Digital Chart of the World for GMT (Wessel and others, LGPL)" : ""};
  for (const ShapeFeature& feature : features) {
    if (choice.districts && !feature.is_polygon)
      throw DataError("{}: expected polygons for the districts, found lines; give a file of lines as bulletin.borders",
                      path);
    for (const std::vector<Position>& line : feature.lines)
      for (const Position& point : line)
        if (!(std::abs(point.latitude) <= 90.01 && std::abs(point.longitude) <= 360.01))
          throw DataError(
              "{}: expected a longitude and a latitude in degrees, found {:g}, {:g}; save it in WGS 84 (EPSG:4326){}",
              path, point.longitude, point.latitude, suffix == ".shp" ? ", or put its .prj beside it" : "");
    set.shapes.push_back({"", feature.lines});
  }
  if (set.shapes.empty())
    throw DataError("{}: expected polygons{}, found none", path, choice.districts ? "" : " or lines");
  if (choice.districts) name_districts(features, path, choice.attribute, set);
  return set;
}

}  // namespace eofcast::io
