#pragma once

#include <cstdint>
#include <span>

namespace eofcast::kernels {

/// The formulas are PyTorch's, and the constants are the defaults of Keras.
enum class Optimiser { adam, rmsprop, sgd, adadelta, adamax };

/// One step of an optimiser.
struct Update {
  Optimiser optimiser = Optimiser::adam;
  /// Counted from 1.
  std::uint64_t step = 1;
  double learning_rate = 1e-3;
  /// Decoupled from the gradient, as in AdamW.
  double weight_decay = 0;
  double gradient_scale = 1;
};

/// `state` holds two values for each parameter, which start at zero.
void update(const Update& options, std::span<const float> gradient, std::span<float> parameters,
            std::span<float> state);

void add_to(std::span<float> sums, std::span<const float> values);

/// Not finite if a value is not, or if its square is too large for a float.
double sum_of_squares(std::span<const float> values);

}  // namespace eofcast::kernels
