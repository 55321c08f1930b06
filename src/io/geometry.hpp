#pragma once

#include <array>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// A point on the unit sphere.
using Point = std::array<double, 3>;

Point point_at(double latitude, double longitude);
double latitude_of(const Point& point);
double longitude_of(const Point& point);
double distance(const Point& a, const Point& b);

/// The area of a cell on the unit sphere, from its corners in order.
double polygon_area(const std::vector<Point>& corners);

/// The area of each cell of a curvilinear grid, from the spacing of the centres.
std::vector<double> areas_from_centres(const Layout& layout);

/// The width of each cell of a monotonic axis over the mean width: all ones if the axis is even.
std::vector<double> relative_widths(const std::vector<double>& centres);

}  // namespace eofcast::io
