#pragma once

#include <optional>
#include <vector>

#include "kernels/program.hpp"
#include "nn/network.hpp"

namespace eofcast::nn {

/// A sequence made from earlier ones. Sequence 0 is the sample's, and sequence i + 1 is that of layer i.
struct Layer {
  /// A dense layer is a convolution with one tap. A sum adds its input and its addend, and has no parameters.
  enum class Type { lstm, rnn, convolution, sum };

  Type type = Type::convolution;
  kernels::Function function = kernels::Function::identity;
  size_t input = 0;
  std::optional<size_t> addend;
  size_t input_width = 0, width = 0, statics = 0;
  /// Tap i reads the input i x `dilation` steps back. Before the window, the input is zero.
  size_t taps = 1, dilation = 1;
  bool biased = true;
  /// The parameters are a row-major matrix that starts here. It has a row for each value that the layer reads: the
  /// input tap by tap, its own last output, the statics, and a one for the bias.
  size_t offset = 0;

  /// Whether it has units that dropout can drop. Residual links and the outputs have none.
  bool hidden() const { return function != kernels::Function::identity; }
  bool recurrent() const { return type == Type::lstm || type == Type::rnn; }
  size_t columns() const { return type == Type::lstm ? 4 * width : width; }
  size_t recurrent_row() const { return taps * input_width; }
  size_t static_row() const { return recurrent_row() + (recurrent() ? width : 0); }
  size_t rows() const { return type == Type::sum ? 0 : static_row() + statics + (biased ? 1 : 0); }
  size_t row_offset(size_t row) const { return offset + row * columns(); }
  size_t end() const { return row_offset(rows()); }
};

/// In order of evaluation. The last is the linear layer that gives the outputs.
std::vector<Layer> layers_of(const Architecture& architecture);

/// For each sequence, whether the outputs depend on each of its steps. An MLP's sequences have one step.
std::vector<std::vector<bool>> needed_steps(const Architecture& architecture, const std::vector<Layer>& layers);

/// What a program must be able to do besides running forward, for which alone it keeps no gates.
struct Passes {
  bool backward = false;
  /// Mask the hidden units, layer after layer, on their way to other layers. A mask holds for all steps.
  bool dropout = false;
  /// Take the gradient back to the window too, as a rollout needs.
  bool to_window = false;
};

kernels::Program unroll(const Architecture& architecture, Passes passes = {});

}  // namespace eofcast::nn
