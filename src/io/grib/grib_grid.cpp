#include "io/grib/grib_grid.hpp"

#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "io/geometry.hpp"

namespace eofcast::io {
namespace {

/// A reduced grid has no columns, so its points count as stations, each weighted by its share of its row's band.
Layout reduced_layout(std::vector<double> latitudes, std::vector<double> longitudes) {
  Layout layout{.latitude = std::move(latitudes), .longitude = std::move(longitudes)};
  layout.columns = layout.latitude.size();
  for (size_t i = 0; i < layout.columns; ++i) {
    layout.names.push_back(fmt::format("{:.4f} {:.4f}", layout.latitude[i], layout.longitude[i]));
    const bool row_goes_on = i + 1 < layout.columns && layout.latitude[i + 1] == layout.latitude[i];
    const size_t other = row_goes_on ? i + 1 : i - (i > 0);
    const double spacing = std::abs(std::remainder(layout.longitude[other] - layout.longitude[i], 360));
    layout.area.push_back(std::cos(layout.latitude[i] * std::numbers::pi / 180) * (spacing > 0 ? spacing : 1));
  }
  return layout;
}

}  // namespace

Scanning scanning_of(const GribFile& file) {
  const auto columns = static_cast<size_t>(file.whole("Ni")), rows = static_cast<size_t>(file.whole("Nj"));
  const auto points = static_cast<size_t>(file.whole("numberOfDataPoints"));
  if (rows * columns != points) return {1, points};
  return {rows, columns, file.whole("jPointsAreConsecutive") != 0, file.whole("alternativeRowScanning") != 0};
}

Layout layout_of(const GribFile& file) {
  std::vector<double> latitudes = file.numbers("latitudes"), longitudes = file.numbers("longitudes");
  Scanning order = scanning_of(file);
  order.zigzag = false;  // the library lists positions as if no row were reversed
  if (latitudes.empty() || latitudes.size() != longitudes.size() || latitudes.size() != order.rows * order.columns)
    throw DataError("{}: the points of a GRIB message do not fill its grid", file.path());
  const std::string kind = file.text("gridType");
  if (kind == "regular_ll" || kind == "regular_gg") {
    Axis y{"latitude"}, x{"longitude"};
    for (size_t row = 0; row < order.rows; ++row) y.values.push_back(latitudes[order.index(row, 0)]);
    for (size_t column = 0; column < order.columns; ++column) x.values.push_back(longitudes[order.index(0, column)]);
    return Layout::of_grid(std::move(y), std::move(x));
  }
  if (order.rows == 1) return reduced_layout(std::move(latitudes), std::move(longitudes));
  Layout layout{Layout::Kind::curvilinear, order.rows, order.columns, {"y"}, {"x"}};
  for (size_t row = 0; row < order.rows; ++row) {
    layout.y.values.push_back(static_cast<double>(row));
    for (size_t column = 0; column < order.columns; ++column) {
      if (row == 0) layout.x.values.push_back(static_cast<double>(column));
      layout.latitude.push_back(latitudes[order.index(row, column)]);
      layout.longitude.push_back(longitudes[order.index(row, column)]);
    }
  }
  layout.area = areas_from_centres(layout);
  return layout;
}

}  // namespace eofcast::io
