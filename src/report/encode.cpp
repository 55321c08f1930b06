#include "report/encode.hpp"

#include <fmt/core.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <charconv>
#include <nlohmann/json.hpp>
#include <numeric>

#include "verify/thin.hpp"

namespace eofcast::report {
namespace {

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())};
}

Range range_of(std::span<const float> values) {
  Range range{HUGE_VAL, -HUGE_VAL};
  for (const double value : values)
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  return range.low <= range.high ? range : Range{};
}

Json pack_doubles(const std::vector<double>& values) { return pack(std::vector<float>(values.begin(), values.end())); }

template <class T>
std::vector<T> picked(const std::vector<T>& values, const std::vector<size_t>& picks) {
  std::vector<T> result;
  for (const size_t index : picks)
    if (index < values.size()) result.push_back(values[index]);
  return result;
}

Json texts(std::vector<std::string> values) {
  for (std::string& value : values) value = clipped(value);
  return values;
}

/// The step in longitude and latitude from each location of a curvilinear grid to the next cell of its row or column.
/// Of the two sides the shorter counts, since the other may cross a seam.
Json cell_steps(const Space& space, bool along_row) {
  const Grid& grid = space.grid;
  const size_t stride = along_row ? 1 : grid.columns(), count = along_row ? grid.columns() : grid.rows();
  std::vector<double> east, north;
  for (const size_t cell : space.cells) {
    const size_t place = cell / stride % count;
    double best_east = missing_value, best_north = missing_value;
    for (const size_t other : {place > 0 ? cell - stride : cell, place + 1 < count ? cell + stride : cell}) {
      const double to_east = std::remainder(grid.longitude[other] - grid.longitude[cell], 360);
      const double to_north = grid.latitude[other] - grid.latitude[cell], length = std::hypot(to_east, to_north);
      if (length > 0 && !(length >= std::hypot(best_east, best_north))) {
        best_east = to_east;
        best_north = to_north;
      }
    }
    east.push_back(best_east);
    north.push_back(best_north);
  }
  return {{"east", pack_doubles(east)}, {"north", pack_doubles(north)}};
}

/// First and count of each run of consecutive indexes.
std::vector<size_t> runs_of(const std::vector<size_t>& ascending) {
  std::vector<size_t> runs;
  for (const size_t index : ascending) {
    if (runs.empty() || runs[runs.size() - 2] + runs.back() != index) runs.insert(runs.end(), {index, 0});
    ++runs.back();
  }
  return runs;
}

/// Two axes of points as a grid. If they were thinned, it is of the rows and columns that are left.
Json plane_of(const Space& space) {
  const size_t width = space.shape[1], top = space.cells.front() / width, left = space.cells.front() % width;
  size_t stride = 0;
  for (const size_t cell : space.cells)
    stride =
        std::gcd(stride, std::gcd(cell / width - top, std::max(cell % width, left) - std::min(cell % width, left)));
  stride = std::max<size_t>(stride, 1);
  const auto axis = [&](size_t through, size_t length) {
    std::vector<size_t> indices;
    for (size_t index = through % stride; index < length; index += stride) indices.push_back(index);
    return indices;
  };
  const std::vector<size_t> x = axis(left, width);
  std::vector<size_t> cells = space.cells;
  for (size_t& cell : cells) cell = cell / width / stride * x.size() + cell % width / stride;
  return {{"kind", "regular"},  {"x", x},         {"y", axis(top, space.shape[0])}, {"xName", "point_2"},
          {"yName", "point_1"}, {"wraps", false}, {"runs", runs_of(cells)}};
}

Json encode(const Space& space) {
  // Fewer are more likely the variables of a small system than samples of a field.
  constexpr size_t least_points_of_a_curve = 8;
  Json result{{"size", space.size()}, {"geographic", !space.latitude.empty()}};
  const Grid& grid = space.grid;
  if (space.shape.size() == 2) {
    result.update(plane_of(space));
    return result;
  }
  if (space.shape.size() == 1 && space.shape[0] >= least_points_of_a_curve) {
    result.update({{"kind", "curve"}, {"x", space.cells}});
    return result;
  }
  if (space.is_grid() && !grid.curvilinear()) {
    result.update({{"kind", "regular"},
                   {"x", numbers(grid.x.values, 8)},
                   {"y", numbers(grid.y.values, 8)},
                   {"xName", clipped(grid.x.name)},
                   {"yName", clipped(grid.y.name)},
                   {"wraps", grid.wraps},
                   {"runs", runs_of(space.cells)}});
    return result;
  }
  result.update({{"longitude", pack_doubles(space.longitude)}, {"latitude", pack_doubles(space.latitude)}});
  if (space.is_grid())
    result.update({{"kind", "curvilinear"}, {"row", cell_steps(space, true)}, {"column", cell_steps(space, false)}});
  else
    result.update({{"kind", "stations"}, {"names", texts(space.names)}});
  return result;
}

Json encode_outline(const Region& region, const std::vector<size_t>& kept) {
  std::vector<size_t> members;
  for (const size_t location : region.locations)
    if (const auto found = std::ranges::lower_bound(kept, location); found != kept.end() && *found == location)
      members.push_back(found - kept.begin());
  std::ranges::sort(members);
  return {{"name", clipped(region.name)}, {"runs", runs_of(members)}};
}

Json encode(const Chart& chart, size_t most_points, Detail detail) {
  constexpr const char* styles[] = {"line", "dashed", "points"};
  const std::vector<size_t> shown = spread(chart.curves.size(), detail.items(100));
  Json curves = Json::array();
  for (const size_t index : shown) {
    const Curve& curve = chart.curves[index];
    const std::vector<size_t> points = spread(curve.x.size(), std::max<size_t>(2, most_points / shown.size()));
    curves.push_back({{"name", clipped(curve.name)},
                      {"style", styles[static_cast<int>(curve.style)]},
                      {"x", numbers(picked(curve.x, points), 8)},
                      {"y", numbers(picked(curve.y, points))},
                      {"lower", numbers(picked(curve.lower, points))},
                      {"upper", numbers(picked(curve.upper, points))}});
  }
  return {{"xLabel", clipped(chart.x_label)},
          {"yLabel", clipped(chart.y_label)},
          {"logarithmic", chart.logarithmic_y},
          {"curves", curves}};
}

/// Visits the content of an exhibit.
struct Content {
  Detail detail;

  Json operator()(std::monostate /*nothing*/) const { return {{"kind", "paragraph"}}; }

  Json operator()(const Chart& chart) const { return (*this)(ChartSet{{""}, {chart}}); }

  Json operator()(const ChartSet& set) const {
    const std::vector<size_t> shown = spread(set.charts.size(), detail.items(50));
    Json charts = Json::array();
    for (const size_t index : shown)
      charts.push_back(encode(set.charts[index], detail.values(50'000) / shown.size(), detail));
    return {{"kind", shown.empty() ? "paragraph" : "charts"},
            {"names", texts(picked(set.names, shown))},
            {"charts", charts}};
  }

  Json operator()(const BoxPlot& plot) const {
    Json groups = Json::array();
    for (const size_t index : spread(plot.groups.size(), detail.items(200))) {
      std::vector<double> values = plot.groups[index];
      std::erase_if(values, [](double value) { return !std::isfinite(value); });
      std::ranges::sort(values);
      groups.push_back(
          {{"x", index + 1}, {"sorted", numbers(picked(values, spread(values.size(), detail.items(201))))}});
    }
    return {{"kind", "boxes"},
            {"xLabel", clipped(plot.x_label)},
            {"yLabel", clipped(plot.y_label)},
            {"logarithmic", plot.logarithmic_y},
            {"groups", groups}};
  }

  Json operator()(const Maps& maps) const {
    if (maps.frames.empty()) return (*this)(std::monostate());
    std::vector<std::string> names = maps.names;
    names.resize(maps.frames.rows());
    const Layer layer{"field", "", maps.units, maps.centred_on_zero ? "anomaly" : "value", maps.frames};
    return {{"kind", "maps"},
            {"atlas", report::encode(Atlas{maps.space, names, {layer}, maps.outlines, 200'000}, detail)}};
  }

  Json operator()(const Table& table) const {
    const std::vector<size_t> columns = spread(table.header.size(), detail.items(100));
    Json rows = Json::array();
    for (size_t row = 0; row < std::min(table.rows.size(), detail.values(1000)); ++row) {
      Json& cells = rows.emplace_back(Json::array());
      for (const Table::Cell& cell : picked(table.rows[row], columns))
        cells.push_back(cell.index() == 0 ? Json(clipped(std::get<0>(cell))) : number(std::get<1>(cell), 10));
    }
    return {{"kind", "table"},
            {"header", texts(picked(table.header, columns))},
            {"omitted", table.rows.size() - rows.size()},
            {"rows", rows}};
  }
};

}  // namespace

Json number(double value, int digits) {
  if (!std::isfinite(value)) return nullptr;
  const std::string text = fmt::format("{:.{}g}", value, digits);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Json numbers(std::span<const double> values, int digits) {
  Json result = Json::array();
  for (const double value : values) result.push_back(number(value, digits));
  return result;
}

Json pack(std::span<const float> values, std::optional<Range> range) {
  const int width = range ? 1 : 2;
  const auto [low, high] = range ? *range : range_of(values);
  // The code after the last stands for a missing value.
  const long last_code = range ? 254 : 65534;
  const double step = high > low ? (high - low) / static_cast<double>(last_code) : 1;
  std::string bytes;
  for (const double value : values) {
    const long code = std::isfinite(value) ? std::lround((std::clamp(value, low, high) - low) / step) : last_code + 1;
    for (int byte = 0; byte < width; ++byte) bytes.push_back(static_cast<char>(code >> (8 * byte)));
  }
  return {{"low", low}, {"step", step}, {"width", width}, {"bytes", base64(bytes)}};
}

Json encode(const Atlas& atlas, Detail detail) {
  const std::vector<size_t> frames = spread(atlas.frames.size(), detail.items(40));
  const Thinned kept = thin(atlas.space, detail.values(atlas.most_values) / frames.size());
  Json layers = Json::array(), outlines = Json::array();
  for (const size_t index : spread(atlas.layers.size(), detail.items(100))) {
    const Layer& layer = atlas.layers[index];
    std::vector<float> values;
    for (const size_t frame : frames)
      for (const size_t location : kept.locations) values.push_back(layer.frames(frame, location));
    layers.push_back({{"key", layer.key},
                      {"title", clipped(layer.title)},
                      {"units", clipped(layer.units)},
                      {"palette", layer.palette},
                      {"centre", layer.centre},
                      {"values", pack(values, layer.range)}});
  }
  for (const size_t index : spread(atlas.outlines.size(), detail.items(50)))
    outlines.push_back(encode_outline(atlas.outlines[index], kept.locations));
  return {{"space", encode(kept.space)},
          {"thinned", kept.space.size() < atlas.space.size()},
          {"frames", texts(picked(atlas.frames, frames))},
          {"layers", layers},
          {"outlines", outlines}};
}

Json encode(const Exhibit& exhibit, Detail detail) {
  Json result = std::visit(Content{detail}, exhibit.content);
  result.update({{"title", clipped(exhibit.title)}, {"caption", clipped(exhibit.caption, 5000)}});
  return result;
}

}  // namespace eofcast::report
