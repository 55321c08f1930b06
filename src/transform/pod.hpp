#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/archive.hpp"
#include "core/matrix.hpp"

namespace eofcast {

/// A time x location matrix that is produced a block of columns at a time, so that it never has to be stored.
struct ColumnSource {
  size_t rows = 0, columns = 0;
  /// Fills `block`, which has every row, with the columns from `first` on. Threads may call it at once.
  std::function<void(size_t first, View<float> block)> fill;
};

struct PodOptions {
  /// The most modes to keep. Fewer are kept where the data have a lower rank, and none if they are all zero.
  size_t modes = 20;
  /// If above 0, keep only as many as reach this relative information content.
  double ric = 0;
};

/// Proper orthogonal decomposition. The data are taken as they are: centred by the caller, with nothing missing.
/// Modes are orthonormal under the weights, which are scaled to a mean of 1, and may be 0 to leave a place out of
/// the decomposition (the modes are then 0 there). The largest entry of each mode is positive.
class Pod {
 public:
  Pod() = default;
  static Pod fit(const ColumnSource& data, std::span<const double> weight, const PodOptions& options);
  static Pod fit(View<const float> data, std::span<const double> weight, const PodOptions& options);

  size_t size() const { return modes_.rows(); }
  /// Mode x location, so that field = coefficients * modes.
  const Matrix<float>& modes() const { return modes_; }
  const std::vector<double>& singular_values() const { return singular_values_; }
  /// The share of all squared singular values in the first 1, 2, ... modes.
  std::vector<double> ric() const;
  /// Only the first modes.
  Pod truncated(size_t count) const;

  /// Row x location to row x mode, and back. A row's bits do not depend on the other rows or on their number.
  Matrix<float> encode(View<const float> fields) const;
  Matrix<float> decode(View<const float> coefficients) const;

  Archive save() const;
  static Pod load(const Archive& archive);

 private:
  Matrix<float> modes_;
  std::vector<float> weight_;
  std::vector<double> singular_values_;
  double total_squares_ = 0;
};

}  // namespace eofcast
