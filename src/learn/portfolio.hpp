#pragma once

#include <vector>

#include "learn/model.hpp"

namespace eofcast {

/// The shape of a task, as far as the choice of models and their defaults may depend on it.
struct TaskShape {
  size_t training_rows = 0, leads = 1;
  /// Locations with a value in the training period.
  size_t places = 1;
  double steps_per_year = 1;
  bool grid = false;
  /// A band of latitude around the first index box, if the grid reaches well beyond it.
  std::optional<Box> index_band;
  /// Whether the training period is long enough to tell how its baseline and its seasonal cycle drift.
  bool level_drifts = false, cycle_drifts = false;
};

/// Fills in the defaults of a kind. Throws `UsageError` for a kind or a combination that does not suit such a task.
ModelSettings complete_model(ModelSettings settings, const TaskShape& task);

/// The models to fit: the one asked for or, for `auto`, several that suit the task. Those start with climatology,
/// persistence and damped persistence, in that order, and end with any corrections.
std::vector<Learner> portfolio(const ModelSettings& settings, const TaskShape& task);

}  // namespace eofcast
