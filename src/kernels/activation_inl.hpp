// Highway includes this file once for each instruction set.
#if defined(EOFCAST_KERNELS_ACTIVATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EOFCAST_KERNELS_ACTIVATION_INL
#undef EOFCAST_KERNELS_ACTIVATION_INL
#else
#define EOFCAST_KERNELS_ACTIVATION_INL
#endif

#include <hwy/highway.h>

#include "kernels/program.hpp"
#include "kernels/vector_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace eofcast::kernels::HWY_NAMESPACE {

/// A minimax rational fit on [-7, 7], within 2e-6 of tanh everywhere. NaN stays NaN.
template <class D, class V>
HWY_INLINE V fast_tanh(D d, V x) {
  const V one = hn::Set(d, 1.0F), square = x * x;
  V above = hn::MulAdd(square, hn::Set(d, 4.023161930e-06F), hn::Set(d, 2.299694383e-03F));
  above = hn::MulAdd(square, hn::MulAdd(square, above, hn::Set(d, 1.233012886e-01F)), one);
  V below = hn::MulAdd(square, hn::Set(d, 1.446581226e-04F), hn::Set(d, 2.118404049e-02F));
  below = hn::MulAdd(square, hn::MulAdd(square, below, hn::Set(d, 4.566293834e-01F)), one);
  return hn::IfThenElse(square > hn::Set(d, 49.0F), hn::CopySignToAbs(one, x), x * above / below);
}

template <class D, class V>
HWY_INLINE V sigmoid(D d, V x) {
  const V half = hn::Set(d, 0.5F);
  return hn::MulAdd(half, fast_tanh(d, half * x), half);
}

/// The slope of the sigmoid where its value is y.
template <class V>
HWY_INLINE V sigmoid_slope(V y) {
  return hn::NegMulAdd(y, y, y);
}

template <class D, class V>
HWY_INLINE V activate(D d, Function function, V x) {
  if (function == Function::tanh) return fast_tanh(d, x);
  if (function == Function::relu) return hn::IfThenZeroElse(x < hn::Zero(d), x);
  if (function == Function::leaky_relu) return hn::IfThenElse(x < hn::Zero(d), x * hn::Set(d, leaky_slope), x);
  // (x + sqrt(x^2 + 4)) / 2 - 1
  if (function == Function::smooth_relu)
    return hn::MulSub(hn::Set(d, 0.5F), x + hn::Sqrt(hn::MulAdd(x, x, hn::Set(d, 4.0F))), hn::Set(d, 1.0F));
  return x;
}

/// The slope of the function where its value is y.
template <class D, class V>
HWY_INLINE V slope(D d, Function function, V y) {
  const V one = hn::Set(d, 1.0F);
  if (function == Function::tanh) return hn::NegMulAdd(y, y, one);
  if (function == Function::relu) return hn::IfThenElseZero(y > hn::Zero(d), one);
  if (function == Function::leaky_relu) return hn::IfThenElse(y > hn::Zero(d), one, hn::Set(d, leaky_slope));
  if (function == Function::smooth_relu) return one - one / hn::MulAdd(y + one, y + one, one);
  return one;
}

inline void activate_all(Function function, float* values, size_t count) {
  if (function == Function::identity) return;
  for_each_vector(count, [=](auto d, size_t i)
                             HWY_ATTR { hn::StoreU(activate(d, function, hn::LoadU(d, values + i)), d, values + i); });
}

inline void sigmoid_all(float* values, size_t count) {
  for_each_vector(count,
                  [=](auto d, size_t i) HWY_ATTR { hn::StoreU(sigmoid(d, hn::LoadU(d, values + i)), d, values + i); });
}

/// Takes a gradient back through the function that gave `outputs`.
inline void activate_backward(Function function, const float* outputs, const float* gradient, size_t count,
                              float* delta) {
  for_each_vector(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::LoadU(d, gradient + i) * slope(d, function, hn::LoadU(d, outputs + i)), d, delta + i);
  });
}

/// One step of an LSTM, with `count` values in each gate. As in Keras, `function` shapes both the candidate and the
/// cell state on its way out.
struct LstmStep {
  Function function;
  size_t count;
  float* gates;
  /// Null at the first step.
  const float* previous_cell;
  float* cell;
};

/// Activates the gates in place, and writes the cell state and the output.
inline void lstm_forward(LstmStep step, float* output) {
  const size_t count = step.count;
  sigmoid_all(step.gates, count);
  if (step.previous_cell != nullptr) sigmoid_all(step.gates + count, count);
  activate_all(step.function, step.gates + 2 * count, count);
  sigmoid_all(step.gates + 3 * count, count);
  for_each_vector(count, [=](auto d, size_t i) HWY_ATTR {
    const float* gates = step.gates + i;
    auto cell = hn::LoadU(d, gates) * hn::LoadU(d, gates + 2 * count);
    if (step.previous_cell != nullptr)
      cell = hn::MulAdd(hn::LoadU(d, gates + count), hn::LoadU(d, step.previous_cell + i), cell);
    hn::StoreU(cell, d, step.cell + i);
    hn::StoreU(hn::LoadU(d, gates + 3 * count) * activate(d, step.function, cell), d, output + i);
  });
}

/// Writes the gradient of the gates before their activation, and moves `cell_gradient` one step back in time.
inline void lstm_backward(LstmStep step, const float* output_gradient, float* cell_gradient, float* delta) {
  const size_t count = step.count;
  const Full d;
  for (size_t i = 0; i < count; i += full_lanes) {
    const auto input = hn::Load(d, step.gates + i), candidate = hn::Load(d, step.gates + 2 * count + i);
    const auto output = hn::Load(d, step.gates + 3 * count + i), from_above = hn::Load(d, output_gradient + i);
    const auto shown = activate(d, step.function, hn::Load(d, step.cell + i));
    const auto cell = hn::MulAdd(from_above * output, slope(d, step.function, shown), hn::Load(d, cell_gradient + i));
    auto forget_delta = hn::Zero(d);
    if (step.previous_cell != nullptr) {
      const auto forget = hn::Load(d, step.gates + count + i);
      forget_delta = cell * hn::Load(d, step.previous_cell + i) * sigmoid_slope(forget);
      hn::Store(cell * forget, d, cell_gradient + i);
    }
    hn::Store(cell * candidate * sigmoid_slope(input), d, delta + i);
    hn::Store(forget_delta, d, delta + count + i);
    hn::Store(cell * input * slope(d, step.function, candidate), d, delta + 2 * count + i);
    hn::Store(from_above * shown * sigmoid_slope(output), d, delta + 3 * count + i);
  }
}

}  // namespace eofcast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
