#include <algorithm>

#include "nn/layers.hpp"

namespace eofcast::nn {
namespace {

using kernels::Flow;
using kernels::Node;
using kernels::Program;
using kernels::Source;
using kernels::Term;

/// Makes a node of each layer at each step that is needed.
class Unroller {
 public:
  Unroller(const Architecture& architecture, bool dropout) {
    const std::vector<Layer> layers = layers_of(architecture);
    const std::vector<std::vector<bool>> needed = needed_steps(architecture, layers);
    program_.sample_size = architecture.sample_size();
    for (const Layer& layer : layers) program_.mask_size += dropout && layer.hidden() ? layer.width : 0;
    program_.rows = program_.sample_size + 1 + program_.mask_size;
    rows_.assign(needed.size(), std::vector<size_t>(needed[0].size()));
    for (size_t step = 0; step < rows_[0].size(); ++step) rows_[0][step] = step * architecture.inputs;
    for (size_t i = 0, mask = program_.sample_size + 1; i < layers.size(); ++i) {
      add_layer(layers[i], needed[i + 1], rows_[i + 1]);
      if (!dropout || !layers[i].hidden()) continue;
      add_dropout(layers[i].width, mask, needed[i + 1], rows_[i + 1]);
      mask += layers[i].width;
    }
    program_.gradient_rows = program_.rows;
  }

  Program program() && { return std::move(program_); }

 private:
  size_t add(Node node) {
    node.output = program_.rows;
    program_.rows += node.width;
    program_.nodes.push_back(std::move(node));
    return program_.nodes.back().output;
  }

  void add_layer(const Layer& layer, const std::vector<bool>& needed, std::vector<size_t>& rows) {
    // The statics end the sample and the row of ones follows them, so one term covers both.
    const Term constant{
        {program_.sample_size - layer.statics}, layer.statics + 1, layer.row_offset(layer.static_row())};
    // What they add is the same at every step, so it is worked out once.
    std::optional<Source> shared;
    if (layer.statics > 0) shared = Source{add({.width = layer.columns(), .terms = {constant}})};

    for (size_t step = 0; step < needed.size(); ++step) {
      if (!needed[step]) continue;
      Node node{.function = layer.function, .width = layer.width, .addend = shared};
      if (layer.addend) node.addend = Source{rows_[*layer.addend][step]};
      if (layer.type == Layer::Type::sum) {
        node.operation = Node::Operation::sum;
        node.second_addend = {rows_[layer.input][step]};
      } else {
        if (layer.type == Layer::Type::lstm) node.operation = Node::Operation::lstm;
        node.terms = input_terms(layer, step);
        if (layer.recurrent() && step > 0)
          node.terms.push_back({{rows[step - 1]}, layer.width, layer.row_offset(layer.recurrent_row())});
        if (layer.biased && !shared) node.terms.push_back(constant);
      }
      rows[step] = add(std::move(node));
    }
    program_.nodes.back().last_step = true;
  }

  void add_dropout(size_t width, size_t mask, const std::vector<bool>& needed, std::vector<size_t>& rows) {
    for (size_t step = 0; step < needed.size(); ++step)
      if (needed[step])
        rows[step] =
            add({.operation = Node::Operation::drop, .width = width, .addend = Source{rows[step]}, .mask = mask});
  }

  std::vector<Term> input_terms(const Layer& layer, size_t step) const {
    std::vector<Term> terms;
    for (size_t tap = 0; tap < layer.taps && tap * layer.dilation <= step; ++tap) {
      const size_t row = rows_[layer.input][step - tap * layer.dilation];
      terms.push_back({{row}, layer.input_width, layer.row_offset(tap * layer.input_width)});
    }
    return terms;
  }

  Program program_;
  /// The first row of each step of each sequence.
  std::vector<std::vector<size_t>> rows_;
};

void place_lstm_state(Program& program, Passes passes) {
  const Node* previous = nullptr;
  for (Node& node : program.nodes) {
    if (node.operation != Node::Operation::lstm) continue;
    if (previous != nullptr) node.previous_cell = previous->cell;
    if (previous != nullptr && !passes.backward) {
      node.gates = previous->gates;
    } else {
      node.gates = program.rows;
      program.rows += node.columns() + node.width;
    }
    node.cell = node.gates + node.columns();
    previous = node.last_step ? nullptr : &node;
  }
}

/// Visits the sources in the order of the backward pass. Of the sample, the first `window_rows` get a gradient.
void mark_flows(Program& program, size_t window_rows) {
  std::vector<bool> reached(program.gradient_rows);
  const auto mark = [&](Source& source) {
    if (source.row < window_rows) source.flow = Flow::add;
    if (source.row <= program.sample_size) return;
    source.flow = reached[source.row] ? Flow::add : Flow::assign;
    reached[source.row] = true;
  };
  // The earlier steps of the top recurrent layer feed only that layer, which reads them unmasked.
  const auto unread = [&](const Node& node) {
    return node.operation == Node::Operation::drop && !reached[node.output];
  };
  std::for_each(program.nodes.rbegin(), program.nodes.rend(), [&](Node& node) {
    if (unread(node)) return;
    if (node.addend) mark(*node.addend);
    if (node.operation == Node::Operation::sum) mark(node.second_addend);
    for (Term& term : node.terms) mark(term.source);
  });
  std::erase_if(program.nodes, unread);
}

}  // namespace

Program unroll(const Architecture& architecture, Passes passes) {
  Program program = Unroller(architecture, passes.dropout).program();
  place_lstm_state(program, passes);
  mark_flows(program, passes.to_window ? architecture.window * architecture.inputs : 0);
  return program;
}

}  // namespace eofcast::nn
