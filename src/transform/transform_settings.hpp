#pragma once

#include <optional>
#include <string>

#include "core/keys.hpp"

namespace eofcast {

/// The recipe's `[transform]` table, for step-by-step tasks.
struct TransformSettings {
  /// Remove the seasonal cycle, where there are two years to fit it to; otherwise only the time mean.
  bool seasonal_cycle = true;
  /// The length of the trailing mean that follows slow change, such as warming; 0 for none.
  double baseline_years = 10;
  bool area_weights = true;
  /// How a network's inputs are scaled: "standard", "range" (to [-1, 1]) or "none".
  std::string scaling = "standard";
  /// The share of training steps at which a grid cell needs a value to shape the modes.
  double coverage = 0.5;

  Keys keys();
};

}  // namespace eofcast
