#pragma once

#include "core/matrix.hpp"

namespace eofcast {

/// Zeros in huge pages, where the system grants them. Random reads of a field of gigabytes otherwise spend more time
/// on page tables than on the values.
Matrix<float> matrix_for_random_access(size_t rows, size_t columns);

}  // namespace eofcast
