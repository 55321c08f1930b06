#pragma once

#include "transform/pod.hpp"

/// The costly half of a proper orthogonal decomposition. Each function reads the data a panel of columns at a time.
namespace eofcast::pod {

/// At most `count` orthonormal rows, each as long as a column, that span the leading left singular vectors.
Matrix<double> leading_basis(const ColumnSource& data, size_t count);

struct Projection {
  /// basis * data
  Matrix<float> values;
  /// The sum of squares of all the data.
  double total_squares = 0;
};

Projection project(const ColumnSource& data, View<const double> basis);

}  // namespace eofcast::pod
