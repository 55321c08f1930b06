#pragma once

#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace eofcast {

/// out += scale * in
inline void add_scaled(std::span<float> out, float scale, std::span<const float> in) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] += scale * in[i];
}

/// Summed in eight lanes, which the compiler may vectorise without changing the order of any sum.
inline float dot(std::span<const float> a, std::span<const float> b) {
  std::array<float, 8> lanes{};
  std::size_t i = 0;
  for (; i + lanes.size() <= a.size(); i += lanes.size())
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += a[i + lane] * b[i + lane];
  float sum = std::accumulate(lanes.begin(), lanes.end(), 0.0F);
  for (; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

/// At most `most` of the numbers in [first, end), evenly spread.
inline std::vector<std::size_t> spread_over(std::size_t first, std::size_t end, std::size_t most) {
  const std::size_t all = end > first ? end - first : 0;
  std::vector<std::size_t> picks(all < most ? all : most);
  for (std::size_t i = 0; i < picks.size(); ++i) picks[i] = first + (2 * i + 1) * all / (2 * picks.size());
  return picks;
}

}  // namespace eofcast
