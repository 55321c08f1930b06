#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"
#include "core/monitor.hpp"

namespace eofcast::app {

/// What the `[[guidance]]` tables of a recipe gave.
struct GuidanceInputs {
  std::vector<Guidance> sources;
  /// Each under its table's label.
  std::vector<std::string> notes;
  /// The tables, with what was decided from their files.
  std::vector<GuidanceRecipe> decided;

  /// For a run, in which every table must have a start.
  static GuidanceInputs to_fit(const std::vector<GuidanceRecipe>& tables, const Input& target, Monitor& monitor);
  /// For a stored model, which does without those that have no files or no start.
  static GuidanceInputs at_hand(const std::vector<GuidanceRecipe>& tables, const Input& target, Monitor& monitor);

  /// Fixes the names, variables and units in a recipe, so that other files stand for the same sources.
  void settle(Recipe& recipe) const;
};

/// "guidance GEOS: 510 starts from 1999-01-01 to 2015-12-27, up to 45 leads".
std::string describe_guidance(const Guidance& source, Calendar calendar);

}  // namespace eofcast::app
