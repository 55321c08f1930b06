// Highway includes this file once for each instruction set.
#if defined(EOFCAST_KERNELS_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EOFCAST_KERNELS_PRODUCT_INL
#undef EOFCAST_KERNELS_PRODUCT_INL
#else
#define EOFCAST_KERNELS_PRODUCT_INL
#endif

#include <hwy/highway.h>

#include <span>

#include "kernels/vector_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace eofcast::kernels::HWY_NAMESPACE {

struct Factors {
  const float* left;
  const float* right;
  size_t depth;
};

/// result = addend + the sum of left x right over the factors. Vectors run along the rows of `right`, while `left` is
/// broadcast and may lie either way round. Each element is summed in the order of depth, whatever block it falls in.
struct Product {
  std::span<const Factors> factors;
  size_t left_row_stride, left_depth_stride, right_stride;
  /// Null, or laid out like the result, which it may be.
  const float* addend;
  View<float> result;
};

/// The block of the result at (row, column), summed in registers.
template <size_t Rows, size_t Vectors, class D>
HWY_INLINE void multiply_block(D d, const Product& product, size_t row, size_t column) {
  constexpr size_t lanes = hn::MaxLanes(D());
  hn::Vec<D> sums[Rows * Vectors];
#pragma GCC unroll 32
  for (size_t i = 0; i < Rows * Vectors; ++i) sums[i] = hn::Zero(d);

  const size_t row_stride = product.left_row_stride;
  for (const Factors& factors : product.factors) {
    const float* left = factors.left + row * row_stride;
    const float* right = factors.right + column;
    for (size_t k = factors.depth; k > 0; --k, left += product.left_depth_stride, right += product.right_stride) {
#pragma GCC unroll 32
      for (size_t r = 0; r < Rows; ++r) {
        const auto scale = hn::Set(d, left[r * row_stride]);
#pragma GCC unroll 32
        for (size_t v = 0; v < Vectors; ++v)
          sums[r * Vectors + v] = hn::MulAdd(scale, hn::LoadU(d, right + v * lanes), sums[r * Vectors + v]);
      }
    }
  }

  const size_t stride = product.result.stride(), corner = row * stride + column;
  if (product.addend != nullptr) {
    const float* addend = product.addend + corner;
#pragma GCC unroll 32
    for (size_t i = 0; i < Rows * Vectors; ++i)
      sums[i] += hn::LoadU(d, addend + i / Vectors * stride + i % Vectors * lanes);
  }
  float* result = product.result.data() + corner;
#pragma GCC unroll 32
  for (size_t i = 0; i < Rows * Vectors; ++i)
    hn::StoreU(sums[i], d, result + i / Vectors * stride + i % Vectors * lanes);
}

/// Does as many blocks as fit from `column` on, and returns the first column that is left.
template <size_t Rows, size_t Vectors, class D>
HWY_INLINE size_t multiply_blocks(D d, const Product& product, size_t row, size_t column) {
  constexpr size_t width = Vectors * hn::MaxLanes(D());
  for (; column + width <= product.result.columns(); column += width)
    multiply_block<Rows, Vectors>(d, product, row, column);
  return column;
}

/// Ever narrower vectors take the last columns, so no matrix needs padding or a mask.
template <size_t Rows>
HWY_NOINLINE void multiply_rows(const Product& product, size_t row) {
  size_t column = 0;
  // Few rows need more vectors to hide the latency of a multiply-add.
  if constexpr (Rows <= 2) column = multiply_blocks<Rows, 4>(Full(), product, row, column);
  column = multiply_blocks<Rows, 2>(Full(), product, row, column);
  if (column == product.result.columns()) return;
  column = multiply_blocks<Rows, 1>(Full(), product, row, column);
  if constexpr (full_lanes > 8) column = multiply_blocks<Rows, 1>(hn::CappedTag<float, 8>(), product, row, column);
  if constexpr (full_lanes > 4) column = multiply_blocks<Rows, 1>(hn::CappedTag<float, 4>(), product, row, column);
  if constexpr (full_lanes > 1) multiply_blocks<Rows, 1>(Single(), product, row, column);
}

inline void multiply(const Product& product) {
  // AVX-512 has 32 registers, and the narrower x86 sets have 16.
  constexpr size_t tall = full_lanes == 16 ? 8 : 6;
  const size_t rows = product.result.rows();
  size_t row = 0;
  for (; row + tall <= rows; row += tall) multiply_rows<tall>(product, row);
  for (; row + 4 <= rows; row += 4) multiply_rows<4>(product, row);
  for (; row + 2 <= rows; row += 2) multiply_rows<2>(product, row);
  if (row < rows) multiply_rows<1>(product, row);
}

}  // namespace eofcast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
