#include "learn/timelines.hpp"

#include "core/large_matrix.hpp"
#include "core/parallel.hpp"

namespace eofcast {

Timelines::Timelines(const Anomalies& anomalies)
    : values_(matrix_for_random_access(anomalies.places(), anomalies.rows())),
      sums_(matrix_for_random_access(anomalies.places(), anomalies.rows() / sum_stride + 1)),
      complete_(anomalies.complete_places()) {
  parallel_blocks(anomalies.places(), 32, [&](size_t first, size_t count) {
    Matrix<float> block(anomalies.rows(), count);
    anomalies.read(0, first, block);
    for (size_t i = 0; i < count; ++i) {
      double sum = 0;
      for (size_t row = 0; row < block.rows(); ++row) {
        sum += values_(first + i, row) = block(row, i);
        if ((row + 1) % sum_stride == 0) sums_(first + i, (row + 1) / sum_stride) = static_cast<float>(sum);
      }
    }
  });
}

}  // namespace eofcast
