#include <algorithm>

#include "io/table/frame.hpp"

namespace eofcast::io {

void align_short_rows(TableBody& frame) {
  constexpr auto ragged = static_cast<std::uint32_t>(-1);
  const auto widest_gap = [](const Row& row) {
    std::uint32_t widest = 0;
    for (size_t i = 1; i < row.extents.size(); ++i)
      widest = std::max(widest, row.extents[i].first - row.extents[i - 1].end);
    return widest;
  };
  // The edges that all of a column's cells share in the whole rows.
  std::vector<Extent> edges;
  std::uint32_t padding = 0;
  for (const Row& row : frame.rows) {
    if (row.extents.size() != frame.width()) continue;
    padding = std::max(padding, widest_gap(row));
    if (edges.empty()) edges = row.extents;
    for (size_t column = 0; column < edges.size(); ++column)
      for (const auto side : {&Extent::first, &Extent::end})
        if (edges[column].*side != row.extents[column].*side) edges[column].*side = ragged;
  }
  for (Row& row : frame.rows) {
    if (edges.empty() || row.extents.empty() || row.cells.size() >= frame.width()) continue;
    std::vector<std::string> cells;
    size_t placed = 0;
    for (const auto [first, end] : edges) {
      const bool here = placed < row.cells.size() &&
                        (end == ragged ? first == row.extents[placed].first : end == row.extents[placed].end);
      cells.push_back(here ? row.cells[placed++] : "");
    }
    // Cells of one length line up by chance between single blanks.
    if (placed == row.cells.size() && std::max(padding, widest_gap(row)) > 1) row.cells = std::move(cells);
    if (widest_gap(row) > padding + 2) frame.require_cells(row, frame.width());
  }
}

}  // namespace eofcast::io
