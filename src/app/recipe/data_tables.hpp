#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"

/// Reads the tables that name data. Relative paths start at `folder`.
namespace eofcast::app {

/// `[target]`, a `[[predictor]]` or a `[[simulation]]`.
InputRecipe read_input(const Section& section, const std::string& folder);
/// These two add to a list, in which names must differ.
void read_guidance(const Section& section, const std::string& folder, std::vector<GuidanceRecipe>& tables);
void read_box(const Section& section, const std::string& table, std::vector<BoxRecipe>& boxes);

}  // namespace eofcast::app
