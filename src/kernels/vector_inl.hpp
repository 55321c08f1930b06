// Highway includes this file once for each instruction set.
#if defined(EOFCAST_KERNELS_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EOFCAST_KERNELS_VECTOR_INL
#undef EOFCAST_KERNELS_VECTOR_INL
#else
#define EOFCAST_KERNELS_VECTOR_INL
#endif

#include <hwy/highway.h>

#include "core/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace eofcast::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Full = hn::CappedTag<float, 16>;
using Single = hn::CappedTag<float, 1>;
inline constexpr size_t full_lanes = hn::MaxLanes(Full());

/// Calls body(tag, index) on whole vectors, then on the single values that are left.
template <class Body>
HWY_INLINE void for_each_vector(size_t count, Body body) {
  size_t index = 0;
  for (; index + full_lanes <= count; index += full_lanes) body(Full(), index);
  if constexpr (full_lanes > 1)
    for (; index < count; ++index) body(Single(), index);
}

/// `sum` may be one of the others.
inline void add_values(const float* left, const float* right, size_t count, float* sum) {
  for_each_vector(count, [=](auto d, size_t i)
                             HWY_ATTR { hn::StoreU(hn::LoadU(d, left + i) + hn::LoadU(d, right + i), d, sum + i); });
}

inline void multiply_values(const float* left, const float* right, size_t count, float* product) {
  for_each_vector(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::LoadU(d, left + i) * hn::LoadU(d, right + i), d, product + i);
  });
}

HWY_INLINE void transpose_four(const float* from, size_t from_stride, float* to, size_t to_stride) {
#if HWY_TARGET == HWY_SCALAR
  for (size_t r = 0; r < 4; ++r)
    for (size_t c = 0; c < 4; ++c) to[c * to_stride + r] = from[r * from_stride + c];
#else
  const hn::FixedTag<float, 4> d;
  const auto row0 = hn::LoadU(d, from), row1 = hn::LoadU(d, from + from_stride);
  const auto row2 = hn::LoadU(d, from + 2 * from_stride), row3 = hn::LoadU(d, from + 3 * from_stride);
  const auto even_low = hn::InterleaveLower(d, row0, row2), even_high = hn::InterleaveUpper(d, row0, row2);
  const auto odd_low = hn::InterleaveLower(d, row1, row3), odd_high = hn::InterleaveUpper(d, row1, row3);
  hn::StoreU(hn::InterleaveLower(d, even_low, odd_low), d, to);
  hn::StoreU(hn::InterleaveUpper(d, even_low, odd_low), d, to + to_stride);
  hn::StoreU(hn::InterleaveLower(d, even_high, odd_high), d, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(d, even_high, odd_high), d, to + 3 * to_stride);
#endif
}

inline void transpose(View<const float> from, View<float> to) {
  const size_t rows = from.rows() / 4 * 4, columns = from.columns() / 4 * 4;
  for (size_t r = 0; r < rows; r += 4)
    for (size_t c = 0; c < columns; c += 4) transpose_four(&from(r, c), from.stride(), &to(c, r), to.stride());
  for (size_t c = columns; c < from.columns(); ++c)
    for (size_t r = 0; r < rows; ++r) to(c, r) = from(r, c);
  for (size_t r = rows; r < from.rows(); ++r)
    for (size_t c = 0; c < from.columns(); ++c) to(c, r) = from(r, c);
}

}  // namespace eofcast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
