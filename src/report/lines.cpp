#include "report/lines.hpp"

#include <nlohmann/json.hpp>

namespace eofcast::report {
namespace {

/// The height of a map in print, in dots that a line can be seen to pass through.
constexpr double map_dots = 900;
constexpr double line_units = 1e4;

/// Keeps the points that lie further than `tolerance` from the last one kept, and the two ends.
Json encode_shape(const Shape& shape, double tolerance, Detail detail) {
  Json lines = Json::array();
  for (const std::vector<Position>& line : shape.lines) {
    std::vector<long> steps;
    long east = 0, north = 0;
    for (const Position& point : line) {
      const long x = std::lround(point.longitude * line_units) - east,
                 y = std::lround(point.latitude * line_units) - north;
      if (!steps.empty() && &point != &line.back() && std::hypot(x, y) < tolerance * line_units) continue;
      steps.insert(steps.end(), {x, y});
      east += x;
      north += y;
    }
    // An island too small to have a shape is still someone's, and is drawn as a dot while the page has room.
    if (detail.scale == 1 || steps.size() > 4) lines.push_back(steps);
  }
  return lines;
}

}  // namespace

Json encode(const Boundaries& boundaries, const Space& space, Detail detail) {
  Json result{{"districts", Json::array()}, {"borders", Json::array()}};
  if (space.latitude.empty()) return result;
  // A map shows the districts if there are any, and otherwise the whole space.
  std::vector<double> latitudes = boundaries.districts.empty() ? space.latitude : std::vector<double>();
  for (const Shape& shape : boundaries.districts)
    for (const std::vector<Position>& line : shape.lines)
      for (const Position& point : line) latitudes.push_back(point.latitude);
  std::erase_if(latitudes, [](double latitude) { return std::isnan(latitude); });
  const double height = latitudes.empty() ? 0 : std::ranges::max(latitudes) - std::ranges::min(latitudes);
  const double tolerance = std::max(height, 0.1) / map_dots / detail.scale;
  for (const Shape& shape : boundaries.districts) result["districts"].push_back(encode_shape(shape, tolerance, detail));
  for (size_t i = 0; boundaries.borders && i < boundaries.borders->size(); ++i)
    for (Json& line : encode_shape((*boundaries.borders)[i], tolerance, detail))
      result["borders"].push_back(std::move(line));
  return result;
}

}  // namespace eofcast::report
