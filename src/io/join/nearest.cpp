#include "io/join/nearest.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace eofcast::io {

CellFinder::CellFinder(const Layout& layout) : layout_(layout) {
  for (size_t cell = 0; cell < layout.size(); ++cell) {
    centres_.push_back(point_at(layout.latitude[cell], layout.longitude[cell]));
    if (!std::isnan(centres_.back()[0])) tree_.push_back(cell);
  }
  arrange({0, tree_.size()}, 0);
}

void CellFinder::arrange(IndexRange range, size_t axis) {
  if (range.size() < 2) return;
  const size_t middle = range.first + range.size() / 2;
  std::nth_element(tree_.data() + range.first, tree_.data() + middle, tree_.data() + range.end,
                   [&](size_t a, size_t b) { return centres_[a][axis] < centres_[b][axis]; });
  arrange({range.first, middle}, (axis + 1) % 3);
  arrange({middle + 1, range.end}, (axis + 1) % 3);
}

void CellFinder::search(const Point& point, IndexRange range, size_t axis, size_t& best, double& least) const {
  if (range.size() == 0) return;
  const size_t middle = range.first + range.size() / 2, cell = tree_[middle];
  if (const double away = distance(point, centres_[cell]); away < least) std::tie(best, least) = std::pair(cell, away);
  const double beyond = point[axis] - centres_[cell][axis];
  const IndexRange low{range.first, middle}, high{middle + 1, range.end};
  search(point, beyond < 0 ? low : high, (axis + 1) % 3, best, least);
  if (std::abs(beyond) < least) search(point, beyond < 0 ? high : low, (axis + 1) % 3, best, least);
}

/// From a cell's centre to its corner, and a little. Ocean models put junk positions on land, so the nearer of two
/// neighbours counts.
double CellFinder::reach(size_t cell) const {
  constexpr double station_reach = 0.1 * std::numbers::pi / 180;  // as far as a gauge moves within its harbour
  if (layout_.kind == Layout::Kind::stations) return station_reach;
  const auto side = [&](size_t index, size_t length, size_t stride) {
    const double before = index > 0 ? distance(centres_[cell], centres_[cell - stride]) : NAN;
    const double after = index + 1 < length ? distance(centres_[cell], centres_[cell + stride]) : NAN;
    return std::fmax(std::fmin(before, after), 0.0);
  };
  return 0.55 * std::hypot(side(cell % layout_.columns, layout_.columns, 1),
                           side(cell / layout_.columns, layout_.rows, layout_.columns));
}

size_t CellFinder::under(const Point& point) const {
  size_t best = none;
  double least = INFINITY;
  search(point, {0, tree_.size()}, 0, best, least);
  return best != none && least <= reach(best) + 1e-6 ? best : none;
}

}  // namespace eofcast::io
