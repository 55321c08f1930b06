#include "core/vector_math.hpp"

namespace eofcast {

EOFCAST_WIDE void add_scaled(std::span<float> out, float scale, std::span<const float> in) {
  for (size_t i = 0; i < out.size(); ++i) out[i] += scale * in[i];
}

EOFCAST_WIDE void add_product(std::span<float> out, std::span<const float> a, std::span<const float> b) {
  for (size_t i = 0; i < out.size(); ++i) out[i] += a[i] * b[i];
}

EOFCAST_WIDE void add_rows(std::span<float> out, std::span<const float> scales, View<const float> rows) {
  size_t row = 0;
  // Four rows at a time spare three of every four stores.
  for (; row + 4 <= scales.size(); row += 4) {
    const float *a = &rows(row, 0), *b = &rows(row + 1, 0), *c = &rows(row + 2, 0), *d = &rows(row + 3, 0);
    const float of_a = scales[row], of_b = scales[row + 1], of_c = scales[row + 2], of_d = scales[row + 3];
    for (size_t i = 0; i < out.size(); ++i) out[i] = out[i] + of_a * a[i] + of_b * b[i] + of_c * c[i] + of_d * d[i];
  }
  for (; row < scales.size(); ++row) add_scaled(out, scales[row], rows.row(row));
}

EOFCAST_WIDE float dot(std::span<const float> a, std::span<const float> b) {
  std::array<float, 8> lanes{};
  size_t i = 0;
  for (; i + lanes.size() <= a.size(); i += lanes.size())
    for (size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += a[i + lane] * b[i + lane];
  float sum = std::accumulate(lanes.begin(), lanes.end(), 0.0F);
  for (; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace eofcast
