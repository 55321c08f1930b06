#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "kernels/program.hpp"
#include "kernels/update.hpp"
#include "nn/network.hpp"

namespace eofcast::nn {

/// Samples that are cut from the data when they are needed. Any number of threads may call `fill` at once.
class Samples {
 public:
  virtual ~Samples() = default;
  virtual size_t size() const = 0;
  /// Writes one sample and returns its weight in the loss, which is near 1 on average. A missing target carries
  /// no loss.
  virtual float fill(size_t index, std::span<float> input, std::span<float> target) const = 0;
};

/// adam, rmsprop, sgd, adadelta or adamax.
using Optimiser = kernels::Optimiser;

/// Trains a network on its own forecasts, with the gradient taken back through all of them. A sample is then `steps`
/// consecutive ones, with their inputs side by side, and their targets too.
struct Rollout {
  size_t steps = 1;
  kernels::Feedback feedback = {};
};

struct TrainOptions {
  Optimiser optimiser = Optimiser::adam;
  double learning_rate = 1e-3;
  /// A short warm-up, then a cosine decay to zero at `epochs`; otherwise the rate is constant.
  bool anneal = false;
  /// Decoupled from the gradient, as in AdamW.
  double weight_decay = 0;
  /// The largest norm of a gradient; 0 for no clipping.
  double clip = 1;
  size_t batch = 64;
  size_t epochs = 100;
  /// 0: an epoch visits every sample once, in random order. Otherwise it is this many random draws.
  size_t samples_per_epoch = 0;
  /// Epochs without a better validation loss before stopping and going back to the best weights, which may be
  /// the starting ones. 0: never stop early, and keep the last weights.
  size_t patience = 0;
  /// Share each batch among the threads, in fixed parts. Without it, training keeps to the calling thread.
  bool share_batches = false;
  /// Called on the calling thread after each epoch, for a progress bar.
  std::function<void()> after_epoch;
  /// The chance, below 1, that a hidden unit is left out for one sample of one training step. The others are scaled
  /// up to make good for it, so validation and prediction use all units as they are.
  double dropout = 0;
  Rollout rollout = {};
};

struct Trained {
  Network network;
  /// Mean squared error after each epoch. There is no validation loss without validation samples.
  std::vector<double> training_loss, validation_loss;
  /// The epochs behind the returned weights.
  size_t best_epoch = 0;
  std::uint64_t steps = 0;
  /// The loss stopped being finite. The weights are the best, or else the last, that were finite.
  bool diverged = false;
};

/// Minimises the weighted mean squared error, with the same bits at any thread count. It counts its steps on the
/// monitor and checks it for cancellation, but starts no stage. `validation` may be null.
Trained train(Network start, const Samples& training, const Samples* validation, const TrainOptions& options,
              Random random, Monitor& monitor);

/// The weighted mean squared error over all samples, on all threads. NaN if they have no target.
double loss(const Network& network, const Samples& samples, const Rollout& rollout = {});

}  // namespace eofcast::nn
