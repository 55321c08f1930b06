#pragma once

#include <vector>

#include "io/geometry.hpp"

namespace eofcast::io {

/// Finds the cell of a layout that lists its positions under a point.
class CellFinder {
 public:
  explicit CellFinder(const Layout& layout);
  /// The cell whose centre is nearest, or `none` if the point lies beyond that cell's edges.
  size_t under(const Point& point) const;

 private:
  void arrange(IndexRange range, size_t axis);
  void search(const Point& point, IndexRange range, size_t axis, size_t& best, double& least) const;
  double reach(size_t cell) const;

  const Layout& layout_;
  std::vector<Point> centres_;
  /// A k-d tree: the middle of each range parts it along the next axis.
  std::vector<size_t> tree_;
};

}  // namespace eofcast::io
