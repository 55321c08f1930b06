#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/shapes/features.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"

namespace eofcast::io {
namespace {

using GeoJson = nlohmann::ordered_json;

/// The lists of positions that lie `depth` arrays down.
void add_json_lines(const GeoJson& coordinates, int depth, ShapeFeature& feature) {
  if (depth > 0) {
    for (const GeoJson& part : coordinates) add_json_lines(part, depth - 1, feature);
    return;
  }
  std::vector<Position> line;
  for (const GeoJson& point : coordinates) line.push_back({point.at(0).get<double>(), point.at(1).get<double>()});
  if (!line.empty()) feature.lines.push_back(std::move(line));
}

/// Points mark no border, and are passed over.
void add_json_geometry(const GeoJson& geometry, const std::string& path, ShapeFeature& feature) {
  const auto type = geometry.at("type").get<std::string>();
  if (is_one_of(type, {"Point", "MultiPoint"})) return;
  if (!is_one_of(type, {"LineString", "MultiLineString", "Polygon", "MultiPolygon"}))
    throw DataError("{}: expected a geometry such as Polygon or MultiPolygon, found \"{}\"", path, excerpt(type));
  if (type.ends_with("LineString")) feature.is_polygon = false;
  add_json_lines(geometry.at("coordinates"), (type.starts_with("Multi") ? 1 : 0) + (type.ends_with("Polygon") ? 1 : 0),
                 feature);
}

ShapeFeature json_feature(const GeoJson& item, const std::string& path) {
  ShapeFeature feature;
  const GeoJson& geometry = item.at("type") == "Feature" ? item.at("geometry") : item;
  if (geometry.contains("geometries")) {
    for (const GeoJson& part : geometry["geometries"]) add_json_geometry(part, path, feature);
  } else if (!geometry.is_null()) {
    add_json_geometry(geometry, path, feature);
  }
  if (item.contains("properties") && item["properties"].is_object())
    for (const auto& [name, value] : item["properties"].items())
      if (value.is_string() || value.is_number())
        feature.attributes.emplace_back(name, value.is_string() ? value.get<std::string>() : value.dump());
  return feature;
}

}  // namespace

std::vector<ShapeFeature> read_geojson(const std::string& path) try {
  const GeoJson document = GeoJson::parse(read_text_file(path, ""));
  if (document.at("type") == "Topology") throw DataError("{}: expected GeoJSON, found TopoJSON; convert it", path);
  std::vector<ShapeFeature> features;
  if (document.contains("features")) {
    for (const GeoJson& item : document["features"]) features.push_back(json_feature(item, path));
  } else {
    features.push_back(json_feature(document, path));
  }
  std::erase_if(features, [](const ShapeFeature& feature) { return feature.lines.empty(); });
  return features;
} catch (const GeoJson::exception& error) {
  const std::string_view cause = error.what();
  throw DataError("{}: this is not whole GeoJSON:{}", path, cause.substr(cause.find(']') + 1, 200));
}

}  // namespace eofcast::io
