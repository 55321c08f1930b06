#include "kernels/update.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/update.cpp"
#include <hwy/foreach_target.h>
// This comment keeps the next header after foreach_target.h.
#include "kernels/vector_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace eofcast::kernels::HWY_NAMESPACE {
namespace {

constexpr double momentum_decay = 0.9, adam_decay = 0.999, rmsprop_decay = 0.9, adadelta_decay = 0.95;
constexpr float epsilon = 1e-7F;

/// Moves the running mean at `mean` towards `value`, and returns it.
template <class D, class V>
HWY_INLINE V follow(D d, double decay, V value, float* mean) {
  const V moved = hn::MulAdd(hn::Set(d, static_cast<float>(decay)), hn::LoadU(d, mean),
                             hn::Set(d, static_cast<float>(1 - decay)) * value);
  hn::StoreU(moved, d, mean);
  return moved;
}

/// What makes up for running means that start at zero.
struct Corrections {
  float momentum, root_mean_square;
};

/// The change for a learning rate of -1. It updates the optimiser's two values of state.
template <class D, class V>
HWY_INLINE V direction(D d, Optimiser optimiser, Corrections corrections, V gradient, float* first, float* second) {
  const V tiny = hn::Set(d, epsilon), square = gradient * gradient;
  if (optimiser == Optimiser::sgd) return gradient;
  if (optimiser == Optimiser::rmsprop) return gradient / (hn::Sqrt(follow(d, rmsprop_decay, square, first)) + tiny);
  if (optimiser == Optimiser::adadelta) {
    const V mean_square = follow(d, adadelta_decay, square, first);
    const V change = gradient * hn::Sqrt((hn::LoadU(d, second) + tiny) / (mean_square + tiny));
    follow(d, adadelta_decay, change * change, second);
    return change;
  }
  const V momentum = follow(d, momentum_decay, gradient, first) * hn::Set(d, corrections.momentum);
  if (optimiser == Optimiser::adamax) {
    const V faded = hn::LoadU(d, second) * hn::Set(d, static_cast<float>(adam_decay));
    const V peak = hn::Max(faded, hn::Abs(gradient) + tiny);
    hn::StoreU(peak, d, second);
    return momentum / peak;
  }
  const V root = hn::Sqrt(follow(d, adam_decay, square, second));
  return momentum / hn::MulAdd(root, hn::Set(d, corrections.root_mean_square), tiny);
}

void update_all(const Update& options, const float* gradient, size_t count, float* parameters, float* state) {
  const auto step = static_cast<double>(options.step);
  const Corrections corrections{static_cast<float>(1 / (1 - std::pow(momentum_decay, step))),
                                static_cast<float>(1 / std::sqrt(1 - std::pow(adam_decay, step)))};
  const auto rate = static_cast<float>(options.learning_rate), scale = static_cast<float>(options.gradient_scale);
  const auto decay = static_cast<float>(options.weight_decay);
  const Optimiser optimiser = options.optimiser;
  for_each_vector(count, [=](auto d, size_t i) HWY_ATTR {
    const auto scaled = hn::LoadU(d, gradient + i) * hn::Set(d, scale), value = hn::LoadU(d, parameters + i);
    const auto change = direction(d, optimiser, corrections, scaled, state + i, state + count + i);
    hn::StoreU(hn::NegMulAdd(hn::Set(d, rate), hn::MulAdd(hn::Set(d, decay), value, change), value), d, parameters + i);
  });
}

void add_all(float* sums, const float* values, size_t count) { add_values(sums, values, count, sums); }

double add_squares(const float* values, size_t count) {
  // Short runs in single precision keep the rounding error small.
  constexpr size_t run = 32 * full_lanes;
  const Full d;
  double total = 0;
  size_t i = 0;
  while (i + full_lanes <= count) {
    auto sum = hn::Zero(d);
    for (const size_t end = i + run; i < end && i + full_lanes <= count; i += full_lanes)
      sum = hn::MulAdd(hn::LoadU(d, values + i), hn::LoadU(d, values + i), sum);
    total += hn::GetLane(hn::SumOfLanes(d, sum));
  }
  for (; i < count; ++i) total += values[i] * values[i];
  return total;
}

}  // namespace
}  // namespace eofcast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace eofcast::kernels {

HWY_EXPORT(update_all);
HWY_EXPORT(add_all);
HWY_EXPORT(add_squares);

void update(const Update& options, std::span<const float> gradient, std::span<float> parameters,
            std::span<float> state) {
  HWY_DYNAMIC_DISPATCH(update_all)(options, gradient.data(), gradient.size(), parameters.data(), state.data());
}

void add_to(std::span<float> sums, std::span<const float> values) {
  HWY_DYNAMIC_DISPATCH(add_all)(sums.data(), values.data(), values.size());
}

double sum_of_squares(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(add_squares)(values.data(), values.size());
}

}  // namespace eofcast::kernels
#endif
