#pragma once

#include "study/steps/pipeline.hpp"

namespace eofcast {

/// The forecast distribution at every lead and place of one issue, and the fields that can be read off it, as lead x
/// location of the record.
///
/// Most variables are the mean plus an error of the calibrated size and shape. An amount such as rainfall has a
/// gamma distribution of that mean and size instead, which is skewed and never negative.
class Distribution {
 public:
  Distribution(const Pipeline& pipeline, const Series& series, size_t row, const Matrix<float>& anomalies);

  Matrix<float> mean() const { return located(mean_); }
  Matrix<float> quantile(double level) const;
  /// Takes one of `Spread::perturbations`.
  Matrix<float> member(std::span<const float> perturbation) const;
  Matrix<float> chance_above(double threshold) const;
  /// For one of the levels of the pipeline's percentiles.
  Matrix<float> chance_above_level(size_t level) const;

 private:
  void widen_in_gaps();
  void scale_amounts();
  const ErrorShape& shape(size_t lead) const;
  /// The value that lies some sizes of error from the mean, and the reverse.
  float value_at(size_t lead, size_t place, float error) const;
  float error_at(size_t lead, size_t place, float value) const;
  Matrix<float> chance_above(Matrix<float> values) const;
  Matrix<float> located(Matrix<float> values) const;

  const Pipeline& pipeline_;
  const Climate& climate_;
  const Series& series_;
  size_t row_;
  Matrix<float> normal_, mean_, size_;
};

}  // namespace eofcast
