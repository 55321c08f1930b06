#pragma once

#include <span>
#include <vector>

#include "core/archive.hpp"
#include "core/matrix.hpp"
#include "core/random.hpp"

namespace eofcast::nn {

enum class Kind { lstm, rnn, tcn, mlp };
enum class Activation { tanh, relu, leaky_relu, smooth_relu };
enum class Initialiser { uniform, glorot_normal, normal };

/// How layers are joined. With each L a separate layer:
enum class Block {
  none,           ///< a plain stack
  skip_one,       ///< a + L(a)
  skip_two,       ///< a + L2(L1(a))
  projected_two,  ///< Ls(a) + L2(L1(a))
  projected_one,  ///< Ls(a) + L1(a)
};

/// A map from `window` steps of `inputs` values, and `statics` values more, to `outputs` values through a linear
/// last layer. Sequence kinds see the statics at every step; an MLP sees everything at once.
/// A TCN doubles its dilation with each entry of `widths`, and has the shortest kernel that reaches the whole window.
/// In a plain stack, each of its layers has a residual link of its own.
struct Architecture {
  Kind kind = Kind::lstm;
  size_t window = 1, inputs = 1, statics = 0, outputs = 1;
  /// A plain stack: the width of each layer. With blocks: of the first layer, of each block, and of the last
  /// layer. A block that adds its input unprojected must be as wide as that input.
  std::vector<size_t> widths = {20};
  Block block = Block::none;
  /// Of the layers inside blocks, and of every layer of a TCN or an MLP. Other recurrent layers use tanh.
  Activation activation = Activation::tanh;
  Initialiser initialiser = Initialiser::glorot_normal;

  bool operator==(const Architecture&) const = default;

  /// Throws `UsageError` if no such network can be built.
  void check() const;
  /// A sample's values: the steps from oldest to newest, then the statics.
  size_t sample_size() const { return window * inputs + statics; }
  size_t parameter_count() const;
  /// Nominal floating-point operations to train on one sample: the unit in which work is counted.
  double training_flops() const;

  Archive save() const;
  static Architecture load(const Archive& archive);
};

struct Network {
  Architecture architecture;
  std::vector<float> parameters;

  /// With `silent`, the last layer starts at zero, so that the untrained network predicts zero.
  static Network initial(const Architecture& architecture, Random random, bool silent = false);

  /// Sample x `sample_size` in, sample x `outputs` out. A sample's bits do not depend on the other samples.
  /// It runs on the calling thread, and any number of threads may call it at once.
  void predict(View<const float> samples, View<float> outputs) const;

  Archive save() const;
  static Network load(const Archive& archive);
};

}  // namespace eofcast::nn
