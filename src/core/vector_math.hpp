#pragma once

#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/matrix.hpp"

/// Compiles a function with plain loops once more for AVX2, and picks at start-up. No multiply-add is fused.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define EOFCAST_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define EOFCAST_WIDE
#endif

namespace eofcast {

// These run on the widest vectors that the processor has, and give the same bits on any.

/// out += scale * in
void add_scaled(std::span<float> out, float scale, std::span<const float> in);
/// out += a * b
void add_product(std::span<float> out, std::span<const float> a, std::span<const float> b);
/// out += the rows, each times its scale, in order. The rows may be longer than `out`.
void add_rows(std::span<float> out, std::span<const float> scales, View<const float> rows);
/// Summed in eight lanes. `b` may be the longer.
float dot(std::span<const float> a, std::span<const float> b);

/// At most `most` of the numbers in [first, end), evenly spread.
inline std::vector<std::size_t> spread_over(std::size_t first, std::size_t end, std::size_t most) {
  const std::size_t all = end > first ? end - first : 0;
  std::vector<std::size_t> picks(all < most ? all : most);
  for (std::size_t i = 0; i < picks.size(); ++i) picks[i] = first + (2 * i + 1) * all / (2 * picks.size());
  return picks;
}

}  // namespace eofcast
