#include "transform/mesh.hpp"

#include <algorithm>
#include <cmath>

#include "core/large_matrix.hpp"
#include "core/vector_math.hpp"

namespace eofcast {

Mesh Mesh::over(const Space& space, double spacing) {
  Mesh mesh{.shares = std::vector<std::array<Share, 4>>(space.size())};
  if (!space.shape.empty()) {
    // Points come in their thousands, and those that are close in the array are mostly close in space.
    constexpr size_t most_nodes = 100;
    mesh.nodes = std::min(space.size(), most_nodes);
    for (size_t point = 0; point < space.size(); ++point)
      mesh.shares[point][0] = {point * mesh.nodes / space.size(), 1};
    return mesh;
  }
  if (!space.is_grid()) {
    for (auto& shares : mesh.shares) shares[0] = {mesh.nodes++, 1};
    return mesh;
  }
  const Grid& grid = space.grid;
  const auto intervals = [&](size_t cells) {
    return std::max<size_t>(1, std::lround(static_cast<double>(cells) / spacing));
  };
  const auto position = [&](size_t index, size_t cells) {
    return (static_cast<double>(index) + 0.5) * static_cast<double>(intervals(cells)) / static_cast<double>(cells);
  };
  const size_t across = intervals(grid.columns()) + (grid.wraps ? 0 : 1);
  std::vector<size_t> numbers((intervals(grid.rows()) + 1) * across, Neighbours::none);
  for (size_t location = 0; location < space.size(); ++location) {
    const double y = position(space.cells[location] / grid.columns(), grid.rows());
    const double x = position(space.cells[location] % grid.columns(), grid.columns());
    for (size_t corner = 0; corner < 4; ++corner) {
      const size_t row = static_cast<size_t>(y) + corner / 2, column = static_cast<size_t>(x) + corner % 2;
      size_t& number = numbers[row * across + column % across];
      if (number == Neighbours::none) number = mesh.nodes++;
      const double share =
          (1 - std::abs(y - static_cast<double>(row))) * (1 - std::abs(x - static_cast<double>(column)));
      mesh.shares[location][corner] = {number, static_cast<float>(share)};
    }
  }
  return mesh;
}

Matrix<float> Mesh::pool(View<const float> series) const {
  Matrix<float> means = matrix_for_random_access(nodes, series.columns());
  std::vector<float> totals(nodes);
  for (size_t location = 0; location < shares.size(); ++location) {
    for (const auto& [node, share] : shares[location]) {
      add_scaled(means.row(node), share, series.row(location));
      totals[node] += share;
    }
  }
  for (size_t node = 0; node < nodes; ++node)
    for (float& value : means.row(node)) value = totals[node] > 0 ? value / totals[node] : 0;
  return means;
}

Archive Mesh::save() const {
  std::vector<size_t> corners;
  std::vector<float> weights;
  for (const auto& location : shares) {
    for (const auto& [node, share] : location) {
      corners.push_back(node);
      weights.push_back(share);
    }
  }
  Archive archive;
  archive.put_count("nodes", nodes);
  archive.put_counts("corners", corners);
  archive.put("shares", weights);
  return archive;
}

Mesh Mesh::load(const Archive& archive) {
  const std::vector<size_t> corners = archive.counts("corners");
  const auto& weights = archive.get<std::vector<float>>("shares");
  Mesh mesh{archive.count("nodes"), std::vector<std::array<Share, 4>>(corners.size() / 4)};
  for (size_t i = 0; i < corners.size(); ++i) mesh.shares[i / 4][i % 4] = {corners[i], weights[i]};
  return mesh;
}

}  // namespace eofcast
