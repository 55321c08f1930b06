#include "nn/descent.hpp"

#include <cmath>

#include "kernels/processor.hpp"

namespace eofcast::nn {

Descent::Descent(Network start, const TrainOptions& options)
    : network_(std::move(start)),
      evaluator_(network_, options),
      update_{.optimiser = options.optimiser, .step = 0, .weight_decay = options.weight_decay},
      clip_(options.clip),
      state_(2 * network_.parameters.size()) {}

std::optional<kernels::Errors> Descent::step(const Batch& batch, double learning_rate) {
  const kernels::Errors errors = evaluator_.errors_and_gradient(network_.parameters, batch);
  if (errors.count == 0) return errors;

  const kernels::FlushDenormals flush;
  // Dividing by the batch's own weight instead would cancel the weights in a small batch.
  const double to_mean = 2 / errors.count;
  const double norm = to_mean * std::sqrt(kernels::sum_of_squares(evaluator_.gradient()));
  if (!std::isfinite(norm) || !std::isfinite(errors.weighted_squares)) return std::nullopt;
  ++update_.step;
  update_.learning_rate = learning_rate;
  update_.gradient_scale = clip_ > 0 && norm > clip_ ? to_mean * clip_ / norm : to_mean;
  kernels::update(update_, evaluator_.gradient(), network_.parameters, state_);
  return errors;
}

}  // namespace eofcast::nn
