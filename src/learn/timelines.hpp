#pragma once

#include <vector>

#include "transform/anomalies.hpp"

namespace eofcast {

/// Anomalies stored place by place, so that a window anywhere in the field is one short run of memory.
class Timelines {
 public:
  explicit Timelines(const Anomalies& anomalies);

  /// Place x row.
  View<const float> all() const { return values_; }
  const float* of(size_t place) const { return values_.row(place).data(); }
  bool is_complete(size_t place) const { return complete_[place] != 0; }
  /// As `trailing_means`, for one value.
  float trailing_mean(size_t place, size_t row, size_t span) const {
    const size_t count = row + 1 < span ? row + 1 : span;
    return (sum_before(place, row + 1) - sum_before(place, row + 1 - count)) / static_cast<float>(count);
  }

 private:
  /// Running sums are kept at every few rows only, to spare memory.
  static constexpr size_t sum_stride = 8;

  float sum_before(size_t place, size_t row) const {
    float sum = sums_(place, row / sum_stride);
    for (size_t r = row / sum_stride * sum_stride; r < row; ++r) sum += values_(place, r);
    return sum;
  }

  Matrix<float> values_, sums_;
  std::vector<char> complete_;
};

}  // namespace eofcast
