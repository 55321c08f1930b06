#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"

namespace eofcast::app {

/// One season at one lead time.
struct OutlookRecipe {
  Recipe recipe;
  /// "Jun-Aug_from_Apr", and "Apr".
  std::string folder, lead;
};

/// The recipe of a command line, once for each of the target's listed seasons and each lead time. Lead times are listed
/// in the predictors' `season` and the guidance's `start_month`; those lists go together, position by position.
std::vector<OutlookRecipe> outlooks_from_paths(const std::vector<std::string>& paths,
                                               const std::vector<std::string>& overrides);

}  // namespace eofcast::app
