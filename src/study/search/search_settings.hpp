#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/keys.hpp"

namespace eofcast {

/// The recipe's `[search]` table. What is left empty is taken from the preset.
struct SearchSettings {
  /// "genetic" or "random"; empty for no search.
  std::string method;
  /// "halving" or "published".
  std::string preset;
  std::optional<int> population, generations;
  /// The most work to spend, in TFLOP; 0 for no limit.
  std::optional<double> budget;
  /// The same as a time, which is converted to work once.
  std::optional<double> minutes;

  /// The share of the population that is kept, the chance that a child is mutated, and that its parents swap a gene.
  std::optional<double> elites, mutation, crossover;
  std::optional<int> tournament;

  std::optional<int> folds;
  /// As a range, a gene. One value is that of the longest trial, and the winner trains for `model.epochs`.
  std::vector<int> epochs;
  /// Halving only: the steps between a fold's training period and its first forecast.
  std::optional<int> gap;

  /// The values that a gene may take.
  std::vector<int> block_type;
  std::vector<std::string> kind, strategy, activation, initialiser, optimiser;
  /// The least and the greatest value of a gene, or its only one.
  std::vector<int> layers, blocks, units;
  std::vector<double> learning_rate, weight_decay, dropout;
  std::vector<int> window, modes, rollout;
  /// Searched unless given. A network that anneals does not stop early, unless the recipe's own model does both.
  std::optional<bool> anneal, after_regression, periodic;

  bool operator==(const SearchSettings&) const = default;
  bool published() const { return preset == "published"; }
  Keys keys();
};

}  // namespace eofcast
