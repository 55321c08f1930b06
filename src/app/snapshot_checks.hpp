#pragma once

#include "app/recipe/recipe.hpp"

namespace eofcast::app {

/// Throws `UsageError` if a task mixes snapshots with dated records, or asks of snapshots what needs a calendar.
void check_snapshots(const Recipe& recipe, const Task& task);

}  // namespace eofcast::app
