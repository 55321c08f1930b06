#include "study/steps/distribution.hpp"

#include <algorithm>

#include "core/vector_math.hpp"
#include "study/steps/references.hpp"

namespace eofcast {
namespace {

/// The cube root of a gamma variable over its mean is nearly normal, with a mean of 1 - s^2 and this deviation s
/// (Wilson and Hilferty). What falls below zero is the chance of nothing at all. Past the limit, the cube's mean
/// drifts.
float cube_root_spread(float mean, float size) { return std::min(size / mean, 2.5F) / 3; }

}  // namespace

Distribution::Distribution(const Pipeline& pipeline, const Series& series, size_t row, const Matrix<float>& anomalies)
    : pipeline_(pipeline),
      climate_(pipeline.parts.frame.climate),
      series_(series),
      row_(row),
      normal_(climate_.climatology.ahead(series.time, row, anomalies.rows())),
      mean_(normal_),
      size_(pipeline.spread.size_at(pipeline.parts.frame, series.time, row)) {
  add_scaled(mean_.flat(), 1, anomalies.flat());
  widen_in_gaps();
  if (climate_.is_amount) scale_amounts();
}

// At a place last seen some steps ago, every lead is in effect that much longer.
void Distribution::widen_in_gaps() {
  const size_t oldest = std::min(row_, Anomalies::gap_memory);
  for (size_t place = 0; place < climate_.size(); ++place) {
    size_t age = 0;
    while (age <= oldest && std::isnan(series_.values(row_ - age, climate_.climatology.locations()[place]))) ++age;
    for (size_t lead = 0; age > 0 && lead < size_.rows(); ++lead)
      size_(lead, place) *= static_cast<float>(
          std::sqrt(climate_.forgotten(place, lead + 1 + age) / climate_.forgotten(place, lead + 1)));
  }
}

// The variance of an amount follows its normal through the wet and dry seasons.
void Distribution::scale_amounts() {
  for (size_t lead = 0; lead < mean_.rows(); ++lead) {
    for (size_t place = 0; place < mean_.columns(); ++place) {
      const float usual = std::max(climate_.climatology.mean()[place], 0.0F), trace = usual / 1000;
      mean_(lead, place) = std::max(mean_(lead, place), trace);
      if (usual > 0) size_(lead, place) *= std::sqrt(std::max(normal_(lead, place), trace) / usual);
    }
  }
}

const ErrorShape& Distribution::shape(size_t lead) const {
  static const ErrorShape normal = ErrorShape::fit({}, 0);
  return climate_.is_amount ? normal : pipeline_.spread.shapes[lead];
}

float Distribution::value_at(size_t lead, size_t place, float error) const {
  const float mean = mean_(lead, place), size = size_(lead, place);
  if (!climate_.is_amount) return mean + size * error;
  if (mean == 0) return 0;
  const float spread = cube_root_spread(mean, size), root = std::max(0.0F, 1 - spread * spread + spread * error);
  return mean * root * root * root;
}

float Distribution::error_at(size_t lead, size_t place, float value) const {
  const float mean = mean_(lead, place), size = size_(lead, place), infinity = std::numeric_limits<float>::infinity();
  if (!climate_.is_amount) return size > 0 ? (value - mean) / size : value < mean ? -infinity : infinity;
  if (value < 0 || mean == 0) return value < 0 ? -infinity : infinity;
  const float spread = cube_root_spread(mean, size);
  return (std::cbrt(value / mean) - 1 + spread * spread) / spread;
}

Matrix<float> Distribution::quantile(double level) const {
  Matrix<float> values(mean_.rows(), mean_.columns());
  for (size_t lead = 0; lead < values.rows(); ++lead) {
    const float error = shape(lead).quantile(level);
    for (size_t place = 0; place < values.columns(); ++place) values(lead, place) = value_at(lead, place, error);
  }
  return located(std::move(values));
}

Matrix<float> Distribution::member(std::span<const float> perturbation) const {
  Matrix<float> values(mean_.rows(), mean_.columns());
  for (size_t lead = 0; lead < values.rows(); ++lead)
    for (size_t place = 0; place < values.columns(); ++place)
      values(lead, place) = value_at(lead, place, perturbation[lead * values.columns() + place]);
  return located(std::move(values));
}

Matrix<float> Distribution::chance_above(double threshold) const {
  return chance_above(Matrix<float>(mean_.rows(), mean_.columns(), static_cast<float>(threshold)));
}

Matrix<float> Distribution::chance_above_level(size_t level) const {
  Matrix<float> bounds = normal_;
  for (size_t lead = 0; lead < bounds.rows(); ++lead)
    add_scaled(bounds.row(lead), 1, pipeline_.percentiles.at(level, series_.time.phase(row_, lead + 1)));
  return chance_above(std::move(bounds));
}

Matrix<float> Distribution::chance_above(Matrix<float> values) const {
  for (size_t lead = 0; lead < values.rows(); ++lead) {
    const ErrorShape& errors = shape(lead);
    for (size_t place = 0; place < values.columns(); ++place) {
      float& value = values(lead, place);
      if (!std::isnan(value)) value = 1 - errors.below(error_at(lead, place, value));
    }
  }
  return located(std::move(values));
}

Matrix<float> Distribution::located(Matrix<float> values) const {
  return on_locations(std::move(values), climate_.climatology, series_.space.size());
}

}  // namespace eofcast
