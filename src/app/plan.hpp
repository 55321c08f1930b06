#pragma once

#include <string>
#include <vector>

#include "app/recipe/variants.hpp"

namespace eofcast::app {

/// A recipe with every open choice made for its data.
struct Plan {
  /// Reruns the whole run, comparisons included.
  Recipe recipe;
  /// The run's own model alone.
  Recipe own;
  /// Each seed of each variant. The first is the run's own model.
  std::vector<Variant> studies;
};

/// Throws if any variant does not suit the task, so that a long comparison cannot fail on its last.
Plan make_plan(const Recipe& recipe, const Task& task);

/// Lines that tell the user what is about to be done.
std::vector<std::string> describe_plan(const Plan& plan, const Task& task);

}  // namespace eofcast::app
