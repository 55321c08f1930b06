#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"
#include "io/simulation_runs.hpp"

namespace eofcast::app {

/// The runs of a `[[simulation]]` for each input of a task: the target, then the predictors. An input that none of its
/// variables stands for has none. `number` counts the tables from 1.
std::vector<std::vector<io::RunFiles>> runs_by_input(const io::Source& table, size_t number, const Task& task,
                                                     std::vector<std::string>& notes, Monitor& monitor);

/// Whether a table's `latitude`, `longitude` or `mask` give a box to average for a target that has no position.
bool is_box_for_target(const io::Source& table, const Task& task);

}  // namespace eofcast::app
