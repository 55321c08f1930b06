#include "nn/layers.hpp"

#include <algorithm>

namespace eofcast::nn {
namespace {

using kernels::Function;

Function function_of(Activation activation) {
  if (activation == Activation::relu) return Function::relu;
  if (activation == Activation::smooth_relu) return Function::smooth_relu;
  return activation == Activation::leaky_relu ? Function::leaky_relu : Function::tanh;
}

/// Each member that adds layers returns the sequence that they give. A level is an index into the widths.
class Stack {
 public:
  explicit Stack(const Architecture& architecture) : architecture_(architecture) {}

  std::vector<Layer> build() && {
    const size_t levels = architecture_.widths.size();
    size_t top = 0;
    for (size_t level = 0; level < levels; ++level) {
      if (inside_block(level)) {
        top = block(top, level);
      } else if (architecture_.kind == Kind::tcn && architecture_.block == Block::none) {
        top = link(top, hidden(top, level));
      } else {
        top = hidden(top, level);
      }
    }
    add({.input = top, .width = architecture_.outputs});
    return std::move(layers_);
  }

 private:
  bool inside_block(size_t level) const {
    return architecture_.block != Block::none && level > 0 && level + 1 < architecture_.widths.size();
  }

  size_t width_of(size_t sequence) const {
    if (sequence > 0) return layers_[sequence - 1].width;
    return architecture_.kind == Kind::mlp ? architecture_.sample_size() : architecture_.inputs;
  }

  size_t add(Layer layer) {
    layer.input_width = width_of(layer.input);
    layer.offset = layers_.empty() ? 0 : layers_.back().end();
    layers_.push_back(layer);
    return layers_.size();
  }

  size_t hidden(size_t input, size_t level) {
    const Kind kind = architecture_.kind;
    Layer layer{.function = function_of(architecture_.activation), .input = input};
    layer.width = architecture_.widths[level];
    if (input == 0 && kind != Kind::mlp) layer.statics = architecture_.statics;
    if (kind == Kind::lstm) layer.type = Layer::Type::lstm;
    if (kind == Kind::rnn) layer.type = Layer::Type::rnn;
    if (layer.recurrent() && !inside_block(level)) layer.function = Function::tanh;
    if (kind == Kind::tcn) dilate(layer, level);
    return add(layer);
  }

  /// Taps that could only read from before the window are left out.
  void dilate(Layer& layer, size_t level) const {
    const auto doubled = [](size_t times) { return size_t{1} << std::min<size_t>(times, 30); };
    const size_t past = architecture_.window - 1, all_dilations = doubled(architecture_.widths.size()) - 1;
    layer.dilation = doubled(level);
    layer.taps = 1 + std::min((past + all_dilations - 1) / all_dilations, past / layer.dilation);
  }

  size_t sum(size_t left, size_t right) {
    return add({.type = Layer::Type::sum, .input = left, .addend = right, .width = width_of(right)});
  }

  /// A TCN's residual link, which is linear where the width changes.
  size_t link(size_t input, size_t output) {
    if (width_of(input) == width_of(output)) return sum(input, output);
    return add({.input = input, .addend = output, .width = width_of(output), .biased = false});
  }

  size_t block(size_t input, size_t level) {
    const Block type = architecture_.block;
    const size_t shortcut = type == Block::skip_one || type == Block::skip_two ? input : hidden(input, level);
    size_t path = hidden(input, level);
    if (type == Block::skip_two || type == Block::projected_two) path = hidden(path, level);
    return sum(shortcut, path);
  }

  const Architecture& architecture_;
  std::vector<Layer> layers_;
};

}  // namespace

std::vector<Layer> layers_of(const Architecture& architecture) {
  architecture.check();
  return Stack(architecture).build();
}

std::vector<std::vector<bool>> needed_steps(const Architecture& architecture, const std::vector<Layer>& layers) {
  const size_t steps = architecture.kind == Kind::mlp ? 1 : architecture.window;
  std::vector<std::vector<bool>> needed(layers.size() + 1, std::vector<bool>(steps));
  needed.back().back() = true;
  for (size_t sequence = layers.size(); sequence > 0; --sequence) {
    const Layer& layer = layers[sequence - 1];
    for (size_t step = steps; step-- > 0;) {
      if (!needed[sequence][step]) continue;
      if (layer.recurrent() && step > 0) needed[sequence][step - 1] = true;
      if (layer.addend) needed[*layer.addend][step] = true;
      for (size_t tap = 0; tap < layer.taps && tap * layer.dilation <= step; ++tap)
        needed[layer.input][step - tap * layer.dilation] = true;
    }
  }
  return needed;
}

}  // namespace eofcast::nn
