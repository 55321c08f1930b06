// Highway includes this file once for each instruction set.
#if defined(EOFCAST_KERNELS_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EOFCAST_KERNELS_PASSES_INL
#undef EOFCAST_KERNELS_PASSES_INL
#else
#define EOFCAST_KERNELS_PASSES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "kernels/activation_inl.hpp"
#include "kernels/product_inl.hpp"
#include "kernels/program.hpp"

HWY_BEFORE_NAMESPACE();
namespace eofcast::kernels::HWY_NAMESPACE {

/// Runs a program on a whole tile, or with `Lanes` = 1 on a single sample. Both give a sample the same bits.
template <size_t Lanes>
class Forward {
 public:
  Forward(const Program& program, const float* parameters, Workspace& workspace)
      : program_(program), parameters_(parameters), values_(workspace.values.data()) {}

  void load(View<const float> samples, View<const float> masks = {}) const {
    const size_t ones = program_.sample_size;
    if (samples.rows() < Lanes) std::fill(values(0), values(ones), 0.0F);
    transpose(samples, {values(0), ones, Lanes});
    std::fill_n(values(ones), (1 + program_.mask_size) * Lanes, 1.0F);
    transpose(masks, {values(ones + 1), program_.mask_size, Lanes});
  }

  /// Runs what was loaded, and returns outputs x samples.
  View<float> run(size_t samples) const {
    for (const Node& node : program_.nodes) run(node);
    return {values(program_.nodes.back().output), program_.outputs(), samples, Lanes};
  }

  View<const float> run(View<const float> samples) const {
    load(samples);
    return run(samples.rows());
  }

  float* values(size_t row) const { return values_ + row * Lanes; }

  LstmStep lstm_step(const Node& node) const {
    return {node.function, node.width * Lanes, values(node.gates),
            node.previous_cell ? values(*node.previous_cell) : nullptr, values(node.cell)};
  }

 private:
  void run(const Node& node) const {
    float* output = values(node.output);
    const float* addend = node.addend ? values(node.addend->row) : nullptr;
    switch (node.operation) {
      case Node::Operation::dense:
        sum_terms(node, addend, output);
        return activate_all(node.function, output, node.width * Lanes);
      case Node::Operation::lstm:
        sum_terms(node, addend, values(node.gates));
        return lstm_forward(lstm_step(node), output);
      case Node::Operation::sum:
        return add_values(addend, values(node.second_addend.row), node.width * Lanes, output);
      case Node::Operation::drop:
        return multiply_values(addend, values(node.mask), node.width * Lanes, output);
    }
  }

  void sum_terms(const Node& node, const float* addend, float* sums) const {
    std::array<Factors, Node::most_terms> storage;
    const std::span<Factors> factors(storage.data(), node.terms.size());
    for (size_t i = 0; i < factors.size(); ++i) {
      const Term& term = node.terms[i];
      factors[i] = {parameters_ + term.weights, values(term.source.row), term.depth};
      // A lone sample puts the units along the lanes instead.
      if constexpr (Lanes == 1) std::swap(factors[i].left, factors[i].right);
    }
    const size_t columns = node.columns();
    if constexpr (Lanes == 1) {
      multiply({factors, 0, 1, columns, addend, {sums, 1, columns}});
    } else {
      multiply({factors, 1, columns, Lanes, addend, {sums, columns, Lanes}});
    }
  }

  const Program& program_;
  const float* parameters_;
  float* values_;
};

/// Takes the gradient of the outputs back through the tile that the workspace holds.
class Backward {
 public:
  Backward(const Program& program, const float* parameters, Workspace& workspace)
      : program_(program), parameters_(parameters), workspace_(workspace), forward_(program, parameters, workspace) {}

  /// Adds to the gradient of the parameters. Lanes from `samples` on are padding.
  void run(size_t samples, float* gradient) const {
    for (size_t index = program_.nodes.size(); index-- > 0;) {
      const Node& node = program_.nodes[index];
      const float* delta = delta_of(node);
      if (node.addend) pass_on(delta, node.columns(), *node.addend);
      if (node.operation == Node::Operation::sum) {
        pass_on(delta, node.width, node.second_addend);
      } else if (node.operation != Node::Operation::drop) {
        to_weights(node, {delta, node.columns(), samples, tile_size}, gradient);
        to_sources(node, delta);
      }
    }
  }

  float* gradients(size_t row) const { return workspace_.gradients.data() + row * tile_size; }

 private:
  /// The gradient of a node's sum, before its activation.
  const float* delta_of(const Node& node) const {
    const size_t count = node.width * tile_size;
    float* delta = workspace_.delta.data();
    if (node.operation == Node::Operation::lstm) {
      if (node.last_step) std::fill_n(workspace_.cell_gradient.data(), count, 0.0F);
      lstm_backward(forward_.lstm_step(node), gradients(node.output), workspace_.cell_gradient.data(), delta);
      return delta;
    }
    if (node.operation == Node::Operation::drop) {
      multiply_values(gradients(node.output), forward_.values(node.mask), count, delta);
      return delta;
    }
    if (node.function == Function::identity) return gradients(node.output);
    activate_backward(node.function, forward_.values(node.output), gradients(node.output), count, delta);
    return delta;
  }

  void pass_on(const float* delta, size_t rows, Source source) const {
    float* gradient = gradients(source.row);
    if (source.flow == Flow::assign) std::copy_n(delta, rows * tile_size, gradient);
    if (source.flow == Flow::add) add_values(gradient, delta, rows * tile_size, gradient);
  }

  /// This product sums over the samples, so the units must lie along the lanes.
  void to_weights(const Node& node, View<const float> delta, float* gradient) const {
    const size_t columns = node.columns(), samples = delta.columns();
    const View<float> transposed(workspace_.transposed_delta.data(), samples, columns, padded_stride(columns));
    transpose(delta, transposed);
    for (const Term& term : node.terms) {
      const Factors factors{forward_.values(term.source.row), transposed.data(), samples};
      float* sums = gradient + term.weights;
      multiply({{&factors, 1}, tile_size, 1, transposed.stride(), sums, {sums, term.depth, columns}});
    }
  }

  void to_sources(const Node& node, const float* delta) const {
    for (const Term& term : node.terms) {
      if (term.source.flow == Flow::none) continue;
      const Factors factors{parameters_ + term.weights, delta, node.columns()};
      float* sums = gradients(term.source.row);
      const float* addend = term.source.flow == Flow::add ? sums : nullptr;
      multiply({{&factors, 1}, node.columns(), 1, tile_size, addend, {sums, term.depth, tile_size}});
    }
  }

  const Program& program_;
  const float* parameters_;
  Workspace& workspace_;
  Forward<tile_size> forward_;
};

}  // namespace eofcast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
