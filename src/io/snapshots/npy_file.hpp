#pragma once

#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace eofcast::io {

/// A NumPy array of real numbers.
struct NpyArray {
  std::vector<size_t> shape;
  /// First axis x all the others, the last varying fastest. What is not finite is `missing_value`.
  Matrix<float> values;
};

/// Reads versions 1 to 3 of the format, in either byte order and either layout. Throws `DataError`.
NpyArray read_npy(const std::string& path);

/// "(8000, 64)".
std::string shape_text(const std::vector<size_t>& shape);

}  // namespace eofcast::io
