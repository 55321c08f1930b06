#include "io/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace eofcast::io {
namespace {

constexpr double radian = std::numbers::pi / 180;

Point minus(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
double length(const Point& a) { return std::sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]); }

double parallelogram(const Point& a, const Point& b) {
  return length({a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]});
}

/// A cell's side along one axis. Ocean models put junk positions on land, so a far neighbour is passed over.
Point side(const Point& before, const Point& here, const Point& after) {
  const Point back = minus(here, before), ahead = minus(after, here);
  if (!(length(back) > 0) || (length(ahead) > 0 && length(back) > 3 * length(ahead))) return ahead;
  if (!(length(ahead) > 0) || length(ahead) > 3 * length(back)) return back;
  return {(back[0] + ahead[0]) / 2, (back[1] + ahead[1]) / 2, (back[2] + ahead[2]) / 2};
}

}  // namespace

Point point_at(double latitude, double longitude) {
  const double radius = std::cos(latitude * radian);
  return {radius * std::cos(longitude * radian), radius * std::sin(longitude * radian), std::sin(latitude * radian)};
}

double latitude_of(const Point& point) { return std::atan2(point[2], std::hypot(point[0], point[1])) / radian; }
double longitude_of(const Point& point) { return std::atan2(point[1], point[0]) / radian; }
double distance(const Point& a, const Point& b) { return length(minus(a, b)); }

double polygon_area(const std::vector<Point>& corners) {
  double area = 0;
  for (size_t i = 2; i < corners.size(); ++i)
    area += parallelogram(minus(corners[i - 1], corners[0]), minus(corners[i], corners[0])) / 2;
  return area;
}

std::vector<double> areas_from_centres(const Layout& layout) {
  std::vector<Point> points(layout.size());
  for (size_t cell = 0; cell < points.size(); ++cell)
    points[cell] = point_at(layout.latitude[cell], layout.longitude[cell]);
  std::vector<double> areas(points.size());
  for (size_t cell = 0; cell < points.size(); ++cell) {
    const size_t row = cell / layout.columns, column = cell % layout.columns;
    const Point across =
        side(points[column > 0 ? cell - 1 : cell], points[cell], points[column + 1 < layout.columns ? cell + 1 : cell]);
    const Point along = side(points[row > 0 ? cell - layout.columns : cell], points[cell],
                             points[row + 1 < layout.rows ? cell + layout.columns : cell]);
    const double area =
        layout.rows > 1 && layout.columns > 1 ? parallelogram(across, along) : length(across) + length(along);
    areas[cell] = layout.size() == 1 ? 1 : std::isnan(area) ? 0 : area;
  }
  return areas;
}

std::vector<double> relative_widths(const std::vector<double>& centres) {
  const size_t count = centres.size();
  std::vector<double> widths(count, 1);
  if (count < 3) return widths;
  const double mean = (centres.back() - centres.front()) / static_cast<double>(count - 1);
  for (size_t i = 0; i < count; ++i) {
    const size_t before = i > 0 ? i - 1 : i, after = std::min(i + 1, count - 1);
    widths[i] = (centres[after] - centres[before]) / static_cast<double>(after - before) / mean;
  }
  if (std::ranges::all_of(widths, [](double width) { return std::abs(width - 1) < 0.02; })) widths.assign(count, 1);
  return widths;
}

}  // namespace eofcast::io
