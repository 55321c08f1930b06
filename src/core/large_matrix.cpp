#include "core/large_matrix.hpp"

#include <sys/mman.h>

#include <memory>

namespace eofcast {

Matrix<float> matrix_for_random_access(size_t rows, size_t columns) {
  constexpr size_t huge_page = size_t{2} << 20;
  std::vector<float> values;
  values.reserve(rows * columns);
  void* start = values.data();
  size_t bytes = values.capacity() * sizeof(float);
  // The advice must come before the pages are first touched. If it is not taken, only speed is lost.
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
  values.resize(rows * columns);
  return {rows, columns, std::move(values)};
}

}  // namespace eofcast
