#pragma once

#include "learn/regression.hpp"
#include "nn/train.hpp"

/// From completed model settings and framed examples to the terms of the `nn` layer.
namespace eofcast {

nn::Architecture architecture_of(const ModelSettings& settings, const ExampleShape& shape);
nn::TrainOptions train_options_of(const ModelSettings& settings);

Archive save_train_options(const nn::TrainOptions& options);
nn::TrainOptions load_train_options(const Archive& archive);

/// The examples at some rows of issue, as samples for a network.
class ExampleSamples final : public nn::Samples {
 public:
  struct Options {
    /// If there are more examples, a fixed, even selection of this many.
    size_t most = static_cast<size_t>(-1);
    /// If given, the targets are what this regression leaves.
    const Weights* regression = nullptr;
    /// The steps of each sample.
    size_t rollout = 1;
    /// Whether to take the shifted copies of the examples too.
    bool shifted = false;
  };

  ExampleSamples(const Examples& examples, std::vector<size_t> rows, const Options& options);

  size_t size() const override { return size_; }
  float fill(size_t index, std::span<float> input, std::span<float> target) const override;

 private:
  const Examples& examples_;
  std::vector<size_t> rows_;
  size_t sites_, size_, steps_;
  const Weights* regression_;
};

}  // namespace eofcast
