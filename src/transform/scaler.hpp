#pragma once

#include <span>
#include <vector>

#include "core/archive.hpp"

namespace eofcast {

/// A reversible shift and stretch of each column.
class Scaler {
 public:
  enum class Method {
    none,
    standard,  ///< to mean 0 and variance 1
    size,      ///< to a mean square of 1, with zero kept in place
    range,     ///< to [-1, 1]
  };

  /// Columns of the same group share one scale. Missing values are passed over, and a constant is scaled to zero.
  static Scaler fit(View<const float> samples, std::span<const size_t> groups, Method method);

  void apply(std::span<float> values) const {
    for (size_t i = 0; i < values.size(); ++i) values[i] = (values[i] - centre_[i]) * gain_[i];
  }
  void invert(std::span<float> values) const {
    for (size_t i = 0; i < values.size(); ++i) values[i] = values[i] * scale_[i] + centre_[i];
  }

  size_t size() const { return scale_.size(); }
  /// What is scaled to 1; zero for a constant.
  float scale(size_t column) const { return scale_[column]; }

  Archive save() const;
  static Scaler load(const Archive& archive);

 private:
  Scaler(std::vector<float> centre, std::vector<float> scale);

  std::vector<float> centre_, scale_, gain_;
};

}  // namespace eofcast
