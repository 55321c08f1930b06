#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/keys.hpp"

namespace eofcast {

/// The recipe's `[model]` table. What is left empty is chosen to suit the kind and the data.
struct ModelSettings {
  std::string kind = "auto";
  std::string space;  ///< "modes" or "cells"
  std::optional<int> modes;
  /// Keep as many modes as reach this relative information content.
  std::optional<double> ric;
  /// Add back, damped, what the modes leave out.
  bool remainder = true;
  /// Let the operator of a linear inverse model vary with the time of year.
  std::optional<bool> seasonal_operator;
  std::optional<int> window;
  std::string strategy = "direct";
  /// Inputs beyond the window itself; ["none"] for none.
  std::vector<std::string> inputs;
  /// Predict the change from the last observation rather than the value.
  std::optional<bool> predict_change;
  /// Let a network learn only what a linear regression on the same inputs leaves.
  std::optional<bool> after_regression;
  /// A recursive network ends its training on runs of this many of its own steps.
  std::optional<int> rollout;
  /// Snapshots only: also train on copies that are shifted along the periodic axes.
  std::optional<bool> periodic;

  std::optional<int> layers, units;
  /// A width for each layer, in place of `layers` and `units`.
  std::vector<int> widths;
  /// The residual block type, 1 to 4, or 0 for a plain stack; and how many blocks there are.
  int block_type = 0;
  std::optional<int> blocks;
  std::string activation, initialiser, optimiser;
  std::optional<double> learning_rate, weight_decay;
  /// The chance that a hidden unit is left out for one example in training.
  std::optional<double> dropout;
  /// The largest norm of a gradient; 0 for no clipping.
  std::optional<double> clip;
  std::optional<bool> anneal;
  std::optional<int> batch, epochs, patience;
  /// Examples drawn for one epoch; 0 for all of them.
  std::optional<int> epoch_cases;
  /// The latest issue times of the training period that early stopping watches; a sixth of them if not given.
  std::optional<int> validation_steps;
  /// Networks trained from different seeds and averaged.
  std::optional<int> members;
  /// Also run the network on its own output over the whole record.
  bool free_run = false;
  /// A model.nc whose training on simulations is taken up.
  std::string start_from;

  /// No keys: train on this share of the windows alone, drawn with this seed, as the published search does.
  double window_share = 1;
  std::uint64_t window_seed = 0;

  Keys keys();
};

}  // namespace eofcast
