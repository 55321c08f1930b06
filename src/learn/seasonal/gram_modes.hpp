#pragma once

#include <span>
#include <vector>

#include "core/archive.hpp"
#include "core/matrix.hpp"

namespace eofcast::seasonal {

/// Principal components found from the products between years alone.
struct GramModes {
  /// Each mode's sum of squares, from the largest down, without those that are only rounding.
  std::vector<double> squares;
  /// Mode x year: orthonormal series with a mean of 0.
  Matrix<double> series;
  /// The mean product of each year with all of them.
  std::vector<double> centre;

  static GramModes fit(Matrix<double> gram);
  size_t size() const { return squares.size(); }
  /// Where a new year lies, on the scale of `series`, from its products with the training years.
  std::vector<double> locate(std::span<const double> products) const;

  Archive save() const;
  static GramModes load(const Archive& archive);
};

/// matrix * vector
std::vector<double> times(View<const double> matrix, std::span<const double> vector);

}  // namespace eofcast::seasonal
