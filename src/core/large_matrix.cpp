#include "core/large_matrix.hpp"

#include "core/platform.hpp"

namespace eofcast {

Matrix<float> matrix_for_random_access(size_t rows, size_t columns) {
  std::vector<float> values;
  values.reserve(rows * columns);
  platform::advise_huge_pages(values.data(), values.capacity() * sizeof(float));
  values.resize(rows * columns);
  return {rows, columns, std::move(values)};
}

}  // namespace eofcast
