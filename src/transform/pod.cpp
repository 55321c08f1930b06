#include "transform/pod.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "transform/pod_basis.hpp"

namespace eofcast {
namespace {

/// A singular value below this share of the first is the rounding of single-precision data.
constexpr double least_singular_value = 2e-6;
/// Locations whose modes fit the cache together, and rows that share them.
constexpr size_t cached_locations = 1024, row_block = 16;

std::vector<float> with_mean_of_one(std::span<const double> weight) {
  const double total = std::accumulate(weight.begin(), weight.end(), 0.0);
  std::vector<float> scaled(weight.size());
  if (total > 0) std::ranges::transform(weight, scaled.begin(), [&](double w) { return w * weight.size() / total; });
  return scaled;
}

/// The data times the roots of the weights, times `factor`. A place of weight 0 is 0, whatever it held.
ColumnSource weighted(const ColumnSource& data, const std::vector<float>& roots, float factor) {
  return {data.rows, data.columns, [&data, &roots, factor](size_t first, View<float> block) {
            data.fill(first, block);
            const float* root = roots.data() + first;
            for (size_t r = 0; r < block.rows(); ++r) {
              float* row = block.row(r).data();
              for (size_t c = 0; c < block.columns(); ++c) row[c] = (root[c] > 0 ? row[c] : 0.0F) * (root[c] * factor);
            }
          }};
}

/// A power of two that brings a few sampled columns near 1, so that their squares fit single precision in any unit.
float safe_factor(const ColumnSource& data) {
  constexpr size_t samples = 16;
  Matrix<float> column(data.rows, 1);
  float largest = 0;
  for (size_t i = 0; i < std::min(samples, data.columns); ++i) {
    data.fill(i * data.columns / std::min(samples, data.columns), column);
    for (const float value : column.flat()) largest = std::max(largest, std::abs(value));
  }
  return std::isnormal(largest) ? std::ldexp(1.0F, -std::ilogb(largest)) : 1.0F;
}

/// The Gram matrix of the rows, in double precision.
Matrix<double> precise_gram(View<const float> rows) {
  Matrix<double> gram(rows.rows(), rows.rows());
  for (size_t first = 0; first < rows.columns(); first += cached_locations) {
    const auto part =
        Matrix<double>::copy_of(rows.column_range(first, std::min(cached_locations, rows.columns() - first)));
    linalg::multiply_into(gram, part, part, {.transpose_b = true, .keep = 1});
  }
  return gram;
}

/// Turns the projection in place into `rotation * projection`, divided by the roots of the weights.
Matrix<float> rotated(Matrix<float> projection, View<const double> rotation, const std::vector<float>& roots) {
  const size_t columns = projection.columns();
  parallel_blocks(columns, cached_locations, [&](size_t first, size_t size) {
    const auto part = linalg::multiply(rotation, Matrix<double>::copy_of(projection.view().column_range(first, size)));
    for (size_t mode = 0; mode < part.rows(); ++mode)
      for (size_t c = 0; c < size; ++c)
        projection(mode, first + c) = roots[first + c] > 0 ? part(mode, c) / roots[first + c] : 0;
  });
  std::vector<float> values = std::move(projection).release();
  values.resize(rotation.rows() * columns);
  return {rotation.rows(), columns, std::move(values)};
}

void fix_sign(std::span<float> mode) {
  if (*std::ranges::max_element(mode, {}, [](float value) { return std::abs(value); }) > 0) return;
  for (float& value : mode) value = 0 - value;
}

}  // namespace

Pod Pod::fit(const ColumnSource& data, std::span<const double> weight, const PodOptions& options) {
  if (weight.size() != data.columns) throw Error("POD: expected {} weights, found {}", data.columns, weight.size());
  Pod pod;
  pod.weight_ = with_mean_of_one(weight);
  pod.modes_ = Matrix<float>(0, data.columns);
  const size_t wanted = std::min({options.modes, data.rows, data.columns});
  if (wanted == 0) return pod;

  std::vector<float> roots(data.columns);
  std::ranges::transform(pod.weight_, roots.begin(), [](float w) { return std::sqrt(w); });
  const double factor = safe_factor(weighted(data, roots, 1));
  const ColumnSource source = weighted(data, roots, factor);
  const Matrix<double> basis = pod::leading_basis(source, wanted);
  if (basis.empty()) return pod;

  // A small decomposition of the projection restores the precision that squaring the data lost.
  pod::Projection projection = pod::project(source, basis);
  pod.total_squares_ = projection.total_squares / (factor * factor);
  linalg::Spectrum spectrum = linalg::eigen_symmetric(precise_gram(projection.values));
  double explained = 0;
  for (size_t mode = 0; mode < spectrum.values.size(); ++mode) {
    const double value = std::sqrt(std::max(spectrum.values[mode], 0.0));
    if (!(value > least_singular_value * std::sqrt(spectrum.values[0]))) break;
    pod.singular_values_.push_back(value / factor);
    for (double& entry : spectrum.vectors.row(mode)) entry /= value;
    explained += spectrum.values[mode];
    if (options.ric > 0 && explained >= options.ric * projection.total_squares) break;
  }
  if (pod.singular_values_.empty()) return pod;
  const auto rotation = spectrum.vectors.view().row_range(0, pod.singular_values_.size());
  pod.modes_ = rotated(std::move(projection.values), rotation, roots);
  parallel_for(pod.size(), [&](size_t mode) { fix_sign(pod.modes_.row(mode)); });
  return pod;
}

Pod Pod::fit(View<const float> data, std::span<const double> weight, const PodOptions& options) {
  const auto fill = [&](size_t first, View<float> block) {
    for (size_t r = 0; r < block.rows(); ++r) std::copy_n(&data(r, first), block.columns(), block.row(r).begin());
  };
  return fit(ColumnSource{data.rows(), data.columns(), fill}, weight, options);
}

std::vector<double> Pod::ric() const {
  std::vector<double> shares;
  double sum = 0;
  for (const double value : singular_values_) {
    sum += value * value;
    shares.push_back(std::min(sum / total_squares_, 1.0));
  }
  return shares;
}

Pod Pod::truncated(size_t count) const {
  count = std::min(count, size());
  Pod pod;
  pod.modes_ = Matrix<float>::copy_of(modes_.view().row_range(0, count));
  pod.weight_ = weight_;
  pod.singular_values_.assign(singular_values_.begin(), singular_values_.begin() + count);
  pod.total_squares_ = total_squares_;
  return pod;
}

Matrix<float> Pod::encode(View<const float> fields) const {
  if (fields.columns() != weight_.size())
    throw Error("POD: expected fields of {} locations, found {}", weight_.size(), fields.columns());
  Matrix<float> coefficients(fields.rows(), size());
  parallel_blocks(fields.rows(), row_block, [&](size_t first_row, size_t rows) {
    std::array<float, cached_locations> scaled{};
    for (size_t first = 0; first < weight_.size(); first += cached_locations) {
      const size_t count = std::min(cached_locations, weight_.size() - first);
      const float* weight = weight_.data() + first;
      for (size_t row = first_row; row < first_row + rows; ++row) {
        std::copy_n(&fields(row, first), count, scaled.begin());
        for (size_t c = 0; c < count; ++c) scaled[c] = (weight[c] != 0 ? scaled[c] : 0.0F) * weight[c];
        for (size_t mode = 0; mode < size(); ++mode)
          coefficients(row, mode) += dot({scaled.data(), count}, {&modes_(mode, first), count});
      }
    }
  });
  return coefficients;
}

Matrix<float> Pod::decode(View<const float> coefficients) const {
  if (coefficients.columns() != size())
    throw Error("POD: expected {} coefficients, found {}", size(), coefficients.columns());
  Matrix<float> fields(coefficients.rows(), weight_.size());
  parallel_blocks(fields.rows(), row_block, [&](size_t first_row, size_t rows) {
    for (size_t first = 0; first < weight_.size(); first += cached_locations) {
      const size_t count = std::min(cached_locations, weight_.size() - first);
      for (size_t row = first_row; row < first_row + rows; ++row) {
        add_rows(fields.row(row).subspan(first, count), coefficients.row(row),
                 modes_.view().column_range(first, count));
      }
    }
  });
  return fields;
}

Archive Pod::save() const {
  Archive archive;
  archive.put("modes", modes_);
  archive.put("weight", weight_);
  archive.put("singular_values", singular_values_);
  archive.put("total_squares", total_squares_);
  return archive;
}

Pod Pod::load(const Archive& archive) {
  Pod pod;
  pod.modes_ = archive.get<Matrix<float>>("modes");
  pod.weight_ = archive.get<std::vector<float>>("weight");
  pod.singular_values_ = archive.get<std::vector<double>>("singular_values");
  pod.total_squares_ = archive.get<double>("total_squares");
  if (pod.singular_values_.size() != pod.size() || (pod.size() > 0 && pod.modes_.columns() != pod.weight_.size()))
    throw DataError("the model file is damaged: its modes and weights differ in size");
  return pod;
}

}  // namespace eofcast
