#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"
#include "core/monitor.hpp"

namespace eofcast::app {

/// The recipe with the files of its simulations, or its `model.start_from`, at hand; they are added to `files`. Throws
/// `UsageError` if the recipe would make no use of them.
Recipe with_local_simulations(Recipe recipe, std::vector<std::string>& files, Monitor& monitor);

/// Reads the simulations of such a recipe, each run in turn, and keeps only their reduced form; or else what its stored
/// model has learnt. Null if it has neither. Adds sentences on what was found to `notes`.
std::shared_ptr<const Simulations> read_simulations(const Recipe& local, const Task& task,
                                                    std::vector<std::string>& notes, Monitor& monitor);

}  // namespace eofcast::app
