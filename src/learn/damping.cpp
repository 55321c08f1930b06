#include "learn/damping.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {

EOFCAST_WIDE void fit_damping(const TimeAxis& time, View<const float> values, size_t span, View<float> slopes,
                              View<const float> observed) {
  const size_t count = values.columns();
  const Matrix<float> level = trailing_means(values, span);
  Matrix<float> seen(values.rows(), count, 1.0F);
  for (size_t row = 0; row < observed.rows(); ++row)
    for (size_t i = 0; i < count; ++i) seen(row, i) = std::isnan(observed(row, i)) ? 0 : 1;

  Matrix<float> products(slopes.rows(), count), squares(slopes.rows(), count);
  std::vector<float> today(count);
  for (size_t row = 0; row < values.rows(); ++row) {
    for (size_t i = 0; i < count; ++i) today[i] = (values(row, i) - level(row, i)) * seen(row, i);
    const size_t end = std::min(values.rows(), time.trajectory_end(row));
    for (size_t lead = 0; lead < slopes.rows() && row + lead + 1 < end; ++lead) {
      const float *later = &values(row + lead + 1, 0), *counts = &seen(row + lead + 1, 0), *base = &level(row, 0);
      float *product = &products(lead, 0), *square = &squares(lead, 0);
      for (size_t i = 0; i < count; ++i) product[i] += counts[i] * today[i] * (later[i] - base[i]);
      for (size_t i = 0; i < count; ++i) square[i] += counts[i] * today[i] * today[i];
    }
  }
  for (size_t lead = 0; lead < slopes.rows(); ++lead)
    for (size_t i = 0; i < count; ++i)
      slopes(lead, i) = squares(lead, i) > 0 ? std::clamp(products(lead, i) / squares(lead, i), -1.0F, 1.0F) : 0;
}

Matrix<float> fit_damping(const TrainingSet& training, size_t span,
                          const std::function<void(size_t first, View<float> block)>& explain) {
  Matrix<float> slopes(training.leads, training.frame.places());
  const std::span<const float> coverage = training.frame.climate.climatology.coverage();
  parallel_blocks(slopes.columns(), location_block / 2, [&](size_t first, size_t count) {
    training.monitor.check();
    Matrix<float> block(training.rows(), count), observed;
    training.anomalies.read(0, first, block);
    if (std::ranges::min(coverage.subspan(first, count)) < 1) {
      observed = Matrix<float>(training.rows(), count);
      training.anomalies.read_observed(0, first, observed);
    }
    if (explain) explain(first, block);
    fit_damping(training.task.target.series.time, block, span, slopes.view().column_range(first, count), observed);
  });
  return slopes;
}

}  // namespace eofcast
