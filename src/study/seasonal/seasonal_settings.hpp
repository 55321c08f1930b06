#pragma once

#include "core/keys.hpp"

namespace eofcast {

/// The recipe's `[seasonal]` table: screening, regression and the evolved network.
struct SeasonalSettings {
  /// How many screened predictors to keep.
  int predictors = 4;

  Keys keys() { return {{"predictors", &predictors, 1, 100}}; }
};

}  // namespace eofcast
