#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "kernels/buffer.hpp"

namespace eofcast::kernels {

/// Samples go through a program this many at a time, one in each vector lane, forward and straight back while their
/// values are in cache. A "row" is one value for each sample of a tile.
inline constexpr size_t tile_size = 32;

enum class Function { identity, tanh, relu, leaky_relu, smooth_relu };
inline constexpr float leaky_slope = 0.1F;

/// What going backward does to the gradient of some rows. The first to reach them assigns, so nothing is cleared.
enum class Flow { none, assign, add };

struct Source {
  size_t row = 0;
  Flow flow = Flow::none;
};

/// `depth` rows, times the row-major `depth` x `Node::columns()` matrix that starts at parameter `weights`.
struct Term {
  Source source;
  size_t depth = 0, weights = 0;
};

/// One layer at one time step. With z the sum of the terms and the addend, it writes `width` rows at `output`.
struct Node {
  enum class Operation {
    dense,  ///< function(z)
    lstm,   ///< z holds the input, forget, candidate and output gates, in that order
    sum,    ///< addend + second_addend
    drop,   ///< addend x the rows at `mask`
  };
  /// Bounds the taps of a convolution, so that a node needs no memory beyond the stack.
  static constexpr size_t most_terms = 1024;

  Operation operation = Operation::dense;
  Function function = Function::identity;
  size_t width = 0, output = 0;
  std::vector<Term> terms;
  std::optional<Source> addend;
  Source second_addend;
  size_t mask = 0;

  /// Of an LSTM, whose steps must be consecutive nodes: the rows of its four gates, of its cell state, and of the
  /// cell state one step earlier.
  size_t gates = 0, cell = 0;
  std::optional<size_t> previous_cell;
  bool last_step = false;

  size_t columns() const { return operation == Operation::lstm ? 4 * width : width; }
};

/// A network unrolled in time. The rows start with a sample's values, then one row of ones, which carries the biases,
/// then the masks of dropout. The last node gives the outputs.
struct Program {
  size_t sample_size = 0, mask_size = 0, rows = 0;
  /// Rows from here on are the inner state of LSTMs, and have no gradient of their own.
  size_t gradient_rows = 0;
  std::vector<Node> nodes;

  size_t outputs() const { return nodes.back().width; }
};

/// An odd number of cache lines that holds `columns` floats, so that rows spread over all sets of the cache.
inline size_t padded_stride(size_t columns) { return ((columns + 15) / 16 | 1) * 16; }

/// The memory in which one thread runs one program.
struct Workspace {
  explicit Workspace(const Program& program);

  Buffer values, gradients, targets, delta, transposed_delta, cell_gradient;
  /// Within a rollout: how far the network's own errors have moved the sample.
  Buffer drift;
};

/// At most `tile_size` samples, with their targets (NaN where missing) and their weights in the loss. The
/// steps of a rollout lie side by side in a row.
struct Tile {
  View<const float> samples, targets;
  std::span<const float> weights;
  /// What dropout multiplies each sample's hidden units by; empty for ones.
  View<const float> masks = {};
};

/// How a network runs on its own output. Each step of a rollout is given as it was observed. The errors of the steps
/// before are then added to its window, which so holds what the network forecast. A missing target has no error.
struct Feedback {
  /// A sample starts with `window` steps of `inputs` values, of which the outputs forecast the first.
  size_t window = 1, inputs = 0;
  /// For each output: its unit, in those of the input that it becomes.
  std::vector<float> gain;
  /// Output x (window x inputs): the slopes of a linear forecast that the network adds to, and that the targets leave
  /// out.
  Matrix<float> bypass;
};

/// Sums over the targets that are not missing.
struct Errors {
  double weighted_squares = 0, weight = 0, count = 0;

  Errors& operator+=(const Errors& other);
  double mean_square() const { return weighted_squares / weight; }
};

/// Runs any number of samples. A sample's bits do not depend on the others.
void predict(const Program& program, const float* parameters, View<const float> samples, View<float> outputs,
             Workspace& workspace);

/// Unless `gradient` is null, adds to it the gradient of half the weighted squares. There is a workspace for each step
/// of the rollout; with one, `feedback` is not read.
Errors evaluate(const Program& program, const float* parameters, const Tile& tile, const Feedback& feedback,
                float* gradient, std::span<Workspace> steps);

}  // namespace eofcast::kernels
