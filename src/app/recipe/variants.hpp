#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"

namespace eofcast::app {

/// One set of settings among those that a recipe compares.
struct Variant {
  /// Such as "kind=lstm window=7".
  std::string label;
  Settings settings;
};

/// Every combination of the listed values, then each `[[compare]]` table. The first is the run's own model.
std::vector<Variant> variants_of(const Recipe& recipe);

}  // namespace eofcast::app
