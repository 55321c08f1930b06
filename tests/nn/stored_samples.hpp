#pragma once

#include <algorithm>
#include <vector>

#include "nn/train.hpp"

namespace eofcast::testing {

/// Standard normal inputs and targets of equal weight, for a test to change.
struct StoredSamples : nn::Samples {
  StoredSamples(const nn::Architecture& architecture, size_t count, Random random, size_t steps = 1)
      : inputs(count, steps * architecture.sample_size()),
        targets(count, steps * architecture.outputs),
        weights(count, 1) {
    for (float& value : inputs.flat()) value = static_cast<float>(random.normal());
    for (float& value : targets.flat()) value = static_cast<float>(random.normal());
  }

  size_t size() const override { return weights.size(); }
  float fill(size_t index, std::span<float> input, std::span<float> target) const override {
    std::copy_n(&inputs(index, 0), input.size(), input.data());
    std::copy_n(&targets(index, 0), target.size(), target.data());
    return weights[index];
  }

  Matrix<float> inputs, targets;
  std::vector<float> weights;
};

inline Matrix<float> predictions(const nn::Network& network, View<const float> samples) {
  Matrix<float> outputs(samples.rows(), network.architecture.outputs);
  network.predict(samples, outputs);
  return outputs;
}

inline constexpr nn::Kind all_kinds[] = {nn::Kind::lstm, nn::Kind::rnn, nn::Kind::tcn, nn::Kind::mlp};

}  // namespace eofcast::testing
