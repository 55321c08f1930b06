#include "learn/modal_shifts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// Where a point of the flattened array lands when it is moved along an axis.
size_t shifted_point(size_t point, const std::vector<size_t>& shape, size_t axis, size_t by) {
  size_t stride = 1;
  for (size_t later = axis + 1; later < shape.size(); ++later) stride *= shape[later];
  const size_t index = point / stride % shape[axis];
  return point - index * stride + (index + by) % shape[axis] * stride;
}

bool has_every_point(const Frame& frame) {
  const std::vector<size_t>& shape = frame.space.shape;
  return !shape.empty() && frame.places() == std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
}

/// Whether the variance, and the mean squared difference from the next point, are alike all along an axis and across
/// its ends. Walls, a forcing and variables of different sorts all show in one of them.
bool looks_periodic(const TrainingSet& training, size_t axis) {
  // Slow patterns leave a record of some thousand steps uneven by half.
  constexpr double most_unevenness = 2.5;
  constexpr size_t most_values = 1'000'000, fewest_rows = 100;
  const std::vector<size_t>& shape = training.frame.space.shape;
  const auto mean = training.frame.climate.climatology.mean();
  const size_t length = shape[axis], stride = shifted_point(0, shape, axis, 1);
  std::vector<double> variance(length), roughness(length);
  for (const size_t row : spread_over(0, training.rows(), std::max(fewest_rows, most_values / mean.size()))) {
    const std::vector<float> anomalies = training.anomalies.row(row);
    for (size_t point = 0; point < anomalies.size(); ++point) {
      const size_t next = shifted_point(point, shape, axis, 1), index = point / stride % length;
      const double difference = anomalies[next] + mean[next] - anomalies[point] - mean[point];
      variance[index] += anomalies[point] * anomalies[point];
      roughness[index] += difference * difference;
    }
  }
  const auto even = [](const std::vector<double>& sums) {
    return std::ranges::max(sums) < most_unevenness * std::ranges::min(sums);
  };
  return even(variance) && even(roughness);
}

}  // namespace

std::vector<size_t> periodic_axes(const TrainingSet& training) {
  const Frame& frame = training.frame;
  std::vector<size_t> axes;
  // A predictor would have to be shifted too.
  if (!has_every_point(frame) || !frame.predictors.empty()) return axes;
  for (size_t axis = 0; axis < frame.space.shape.size(); ++axis)
    if (frame.space.shape[axis] >= shortest_periodic_axis && looks_periodic(training, axis)) axes.push_back(axis);
  return axes;
}

ModalShifts::ModalShifts(const ModalBasis& basis, const Frame& frame, const std::vector<size_t>& axes) {
  if (axes.empty() || basis.size() == 0 || !has_every_point(frame)) return;
  const std::vector<size_t>& shape = frame.space.shape;
  const auto mean = frame.climate.climatology.mean();
  size_t all = 1;
  for (const size_t axis : axes) all *= shape.at(axis);
  std::vector<size_t> numbers(all - 1);
  std::iota(numbers.begin(), numbers.end(), 1);
  Random(0).shuffle(numbers);
  numbers.resize(std::min(all, most_shifts) - 1);

  Matrix<float> fields(basis.size() + 1, frame.places());
  for (const size_t number : numbers) {
    for (size_t point = 0; point < frame.places(); ++point) {
      size_t moved = point, rest = number;
      for (const size_t axis : axes) {
        moved = shifted_point(moved, shape, axis, rest % shape[axis]);
        rest /= shape[axis];
      }
      for (size_t mode = 0; mode < basis.size(); ++mode) fields(mode, moved) = basis.patterns()(mode, point);
      fields(basis.size(), moved) = mean[point] - mean[moved];
    }
    maps_.push_back(basis.pod().encode(fields));
  }
}

Matrix<float> ModalShifts::apply(size_t shift, View<const float> coefficients) const {
  if (shift == 0) return Matrix<float>::copy_of(coefficients);
  const Matrix<float>& map = maps_[shift - 1];
  Matrix<float> result(coefficients.rows(), coefficients.columns());
  for (size_t row = 0; row < result.rows(); ++row) {
    std::ranges::copy(map.row(result.columns()), result.row(row).begin());
    add_rows(result.row(row), coefficients.row(row), map.view().row_range(0, result.columns()));
  }
  return result;
}

}  // namespace eofcast
