#include "transform/pod_basis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace eofcast::pod {
namespace {

/// A Gram matrix of this side costs as much as the passes over the data that a randomised method would make.
constexpr size_t largest_gram = 3000;
constexpr size_t oversampling = 10;
constexpr size_t deepest_krylov = 12;

/// Columns in a panel of about `values` values.
size_t panel_width(const ColumnSource& data, size_t values) {
  return std::min(data.columns, std::max<size_t>(values / data.rows / 64 * 64, 128));
}

View<float> read_panel(const ColumnSource& data, size_t first, size_t width, std::vector<float>& buffer) {
  const size_t columns = std::min(width, data.columns - first);
  buffer.resize(data.rows * columns);
  const View<float> panel(buffer.data(), data.rows, columns);
  data.fill(first, panel);
  return panel;
}

using PanelTerm = std::function<Matrix<float>(size_t first, View<const float> panel)>;

/// Terms are worked out a few at a time, to bound the memory, and added in the order of the columns.
Matrix<double> sum_over_panels(const ColumnSource& data, size_t width, const PanelTerm& term) {
  const size_t panels = (data.columns + width - 1) / width;
  const size_t at_once = std::clamp<size_t>(thread_count(), 1, 16);
  std::vector<std::vector<float>> buffers(at_once);
  Matrix<double> sum;
  for (size_t done = 0; done < panels; done += at_once) {
    std::vector<Matrix<float>> terms(std::min(at_once, panels - done));
    parallel_for(terms.size(), [&](size_t slot) {
      const size_t first = (done + slot) * width;
      terms[slot] = term(first, read_panel(data, first, width, buffers[slot]));
    });
    if (sum.empty()) sum = Matrix<double>(terms[0].rows(), terms[0].columns());
    parallel_blocks(sum.flat().size(), 1 << 16, [&](size_t first, size_t size) {
      for (const auto& each : terms)
        for (size_t i = first; i < first + size; ++i) sum.data()[i] += each.data()[i];
    });
  }
  return sum;
}

/// The lower triangle is worked out from pairs of panels, and mirrored.
Matrix<double> gram_of_columns(const ColumnSource& data) {
  const size_t width = panel_width(data, 1 << 22);
  Matrix<double> gram(data.columns, data.columns);
  parallel_blocks(data.columns, width, [&](size_t first, size_t /*size*/) {
    std::vector<float> own_buffer, other_buffer;
    const View<const float> own = read_panel(data, first, width, own_buffer);
    for (size_t other = 0; other <= first; other += width) {
      const Matrix<float> tile =
          other == first ? linalg::gram(own)
                         : linalg::multiply(own, read_panel(data, other, width, other_buffer), {.transpose_a = true});
      for (size_t r = 0; r < tile.rows(); ++r)
        for (size_t c = 0; c < tile.columns(); ++c)
          gram(first + r, other + c) = gram(other + c, first + r) = tile(r, c);
    }
  });
  return gram;
}

/// Orthonormal rows that span what `rows` add to `known`, less what is only rounding.
Matrix<double> orthonormal(Matrix<double> rows, View<const double> known = {}) {
  // Normalising magnifies what rounding left of `known`, so the second round removes that.
  for (int round = 0; round < (known.empty() ? 1 : 2) && !rows.empty(); ++round) {
    const double norm = std::sqrt(std::inner_product(rows.flat().begin(), rows.flat().end(), rows.data(), 0.0));
    if (!known.empty())
      linalg::multiply_into(rows, linalg::multiply(rows, known, {.transpose_b = true}), known,
                            {.scale = -1, .keep = 1});
    const auto parts = linalg::svd(std::move(rows));
    const size_t rank = std::ranges::count_if(parts.values, [&](double value) { return value > 1e-12 * norm; });
    rows = Matrix<double>::copy_of(parts.right.view().row_range(0, rank));
  }
  return rows;
}

void append_rows(Matrix<double>& matrix, const Matrix<double>& more) {
  const size_t rows = matrix.rows() + more.rows();
  std::vector<double> values = std::move(matrix).release();
  values.insert(values.end(), more.flat().begin(), more.flat().end());
  matrix = Matrix<double>(rows, more.columns(), std::move(values));
}

bool settled(const std::vector<double>& before, const std::vector<double>& now) {
  return before.size() == now.size() && std::ranges::equal(before, now, [&](double earlier, double value) {
           return std::abs(value - earlier) <= 2e-5 * value + 1e-8 * now[0];
         });
}

/// Multiplies rows by a symmetric matrix.
using Operator = std::function<Matrix<double>(const Matrix<double>&)>;

/// Leading eigenvectors by randomised block Krylov iteration (Musco and Musco 2015). Keeping every block makes it
/// converge in far fewer passes than power iteration when the spectrum decays slowly.
Matrix<double> krylov_vectors(size_t side, size_t count, const Operator& apply) {
  Random random(0);
  Matrix<double> block(std::min(side, count + oversampling), side), basis, images;
  for (double& value : block.flat()) value = random.uniform(-1, 1);
  linalg::Spectrum ritz;
  for (size_t depth = 0; depth < deepest_krylov; ++depth) {
    block = orthonormal(std::move(block), basis);
    if (block.empty()) break;
    append_rows(basis, block);
    block = apply(block);
    append_rows(images, block);
    const std::vector<double> before = std::move(ritz.values);
    ritz =
        linalg::eigen_symmetric(linalg::multiply(basis, images, {.transpose_b = true}), std::min(count, basis.rows()));
    if (settled(before, ritz.values)) break;
  }
  return linalg::multiply(ritz.vectors, basis);
}

Matrix<double> leading_vectors(Matrix<double> gram, size_t count) {
  const size_t side = gram.rows();
  if (side < 2 * deepest_krylov * (count + oversampling))
    return linalg::eigen_symmetric(std::move(gram), count).vectors;
  return krylov_vectors(side, count, [&](const Matrix<double>& rows) { return linalg::multiply(rows, gram); });
}

Matrix<double> basis_from_rows(const ColumnSource& data, size_t count) {
  const auto term = [](size_t /*first*/, View<const float> panel) { return linalg::gram(panel, true); };
  return leading_vectors(sum_over_panels(data, panel_width(data, 6 << 20), term), count);
}

Matrix<double> basis_from_columns(const ColumnSource& data, size_t count) {
  const auto right = Matrix<float>::copy_of(leading_vectors(gram_of_columns(data), count).view());
  return orthonormal(sum_over_panels(data, panel_width(data, 1 << 20), [&](size_t first, View<const float> panel) {
    return linalg::multiply(right.view().column_range(first, panel.columns()), panel, {.transpose_b = true});
  }));
}

Matrix<double> basis_from_passes(const ColumnSource& data, size_t count) {
  return krylov_vectors(data.rows, count, [&](const Matrix<double>& rows) {
    const auto single = Matrix<float>::copy_of(rows.view());
    return sum_over_panels(data, panel_width(data, 1 << 21), [&](size_t /*first*/, View<const float> panel) {
      return linalg::multiply(linalg::multiply(single, panel), panel, {.transpose_b = true});
    });
  });
}

double sum_of_squares(View<const float> panel) {
  std::vector<double> sums(panel.columns());
  for (size_t r = 0; r < panel.rows(); ++r) {
    const float* row = panel.row(r).data();
    for (size_t c = 0; c < sums.size(); ++c) sums[c] += static_cast<double>(row[c]) * row[c];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

Matrix<double> leading_basis(const ColumnSource& data, size_t count) {
  if (std::min(data.rows, data.columns) > largest_gram) return basis_from_passes(data, count);
  return data.rows <= data.columns ? basis_from_rows(data, count) : basis_from_columns(data, count);
}

Projection project(const ColumnSource& data, View<const double> basis) {
  const auto single = Matrix<float>::copy_of(basis);
  const size_t width = panel_width(data, 1 << 20);
  Matrix<float> values(basis.rows(), data.columns);
  std::vector<double> squares((data.columns + width - 1) / width);
  parallel_blocks(data.columns, width, [&](size_t first, size_t size) {
    std::vector<float> buffer;
    const View<const float> panel = read_panel(data, first, width, buffer);
    linalg::multiply_into(values.view().column_range(first, size), single, panel);
    squares[first / width] = sum_of_squares(panel);
  });
  return {std::move(values), std::accumulate(squares.begin(), squares.end(), 0.0)};
}

}  // namespace eofcast::pod
