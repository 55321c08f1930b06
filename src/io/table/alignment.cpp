#include "io/table/alignment.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"

namespace eofcast::io {
namespace {

/// The edges that all of a column's cells share.
struct Edges {
  std::optional<std::uint32_t> first, end;

  bool hold(Extent cell) const { return end ? end == cell.end : first == cell.first; }
};

std::uint32_t widest_gap(const Row& row) {
  std::uint32_t widest = 0;
  for (size_t i = 1; i < row.extents.size(); ++i)
    widest = std::max(widest, row.extents[i].first - row.extents[i - 1].end);
  return widest;
}

/// The column of each cell; nothing unless all have one.
std::vector<size_t> columns_of(const Row& row, const std::vector<Edges>& edges) {
  std::vector<size_t> columns;
  size_t column = 0;
  for (const Extent cell : row.extents) {
    while (column < edges.size() && !edges[column].hold(cell)) ++column;
    if (column == edges.size()) return {};
    columns.push_back(column++);
  }
  return columns;
}

}  // namespace

void align_short_rows(Frame& frame) {
  std::vector<Edges> edges;
  std::uint32_t padding = 0;
  for (const Row& row : frame.rows) {
    if (row.extents.size() != frame.width()) continue;
    padding = std::max(padding, widest_gap(row));
    for (size_t column = 0; column < frame.width(); ++column) {
      const auto [first, end] = row.extents[column];
      if (edges.size() == column) edges.push_back({first, end});
      if (edges[column].first != first) edges[column].first.reset();
      if (edges[column].end != end) edges[column].end.reset();
    }
  }
  if (edges.empty()) return;
  for (Row& row : frame.rows) {
    if (row.extents.empty() || row.cells.size() >= frame.width()) continue;
    const std::vector<size_t> columns = columns_of(row, edges);
    // Cells of one length line up by chance between single blanks.
    if (!columns.empty() && std::max(padding, widest_gap(row)) > 1) {
      std::vector<std::string> cells(frame.width());
      for (size_t i = 0; i < columns.size(); ++i) cells[columns[i]] = std::move(row.cells[i]);
      row.cells = std::move(cells);
    } else if (widest_gap(row) > padding + 2) {
      throw DataError(
          "{}, line {}: expected {} cells, found {}, and they do not line up with the other rows; mark an absent "
          "value with NA",
          frame.path, row.line, frame.width(), row.cells.size());
    }
  }
}

}  // namespace eofcast::io
