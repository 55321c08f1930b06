#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "evolve/genetic.hpp"

namespace eofcast::seasonal {

/// A network with one sigmoid hidden layer and a linear output.
struct NetworkGenome {
  /// The control code: 1 for each hidden node that exists.
  std::vector<std::uint8_t> control;
  /// For each node its input weights, its bias and its output weight, all 0 if it does not exist; then the output's
  /// bias.
  std::vector<float> weights;

  size_t node_size() const { return (weights.size() - 1) / control.size(); }
  std::span<float> node(size_t index) { return std::span(weights).subspan(index * node_size(), node_size()); }
  std::span<const float> node(size_t index) const {
    return std::span(weights).subspan(index * node_size(), node_size());
  }

  double output(std::span<const double> inputs) const;
  /// Adds `factor` times the derivative of the output by each weight.
  void add_gradient(std::span<const double> inputs, double factor, std::span<double> gradient) const;
};

struct GenomeOptions {
  size_t inputs = 1, most_nodes = 2;
  /// Every weight stays within this of 0.
  double bound = 3;
  /// The chance that a gene mutates.
  double mutation = 0.05;
};

/// The control code has one-point crossover and bit flips; weights cross arithmetically and mutate by a uniform step.
evolve::Operators<NetworkGenome> network_operators(const GenomeOptions& options);

}  // namespace eofcast::seasonal
