#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "nn/evaluator.hpp"
#include "nn/train.hpp"

namespace eofcast::nn {

/// A network and its optimiser, one training step at a time.
class Descent {
 public:
  Descent(Network start, const TrainOptions& options);

  /// Returns the errors from before the step, or nothing if they or their gradient are not finite. The weights stay
  /// as they are in that case, and when the batch has no target.
  std::optional<kernels::Errors> step(const Batch& batch, double learning_rate);
  kernels::Errors errors(const Batch& batch) { return evaluator_.errors(network_.parameters, batch); }

  const Network& network() const { return network_; }
  std::uint64_t steps() const { return update_.step; }

 private:
  Network network_;
  Evaluator evaluator_;
  kernels::Update update_;
  double clip_;
  std::vector<float> state_;
};

}  // namespace eofcast::nn
