#pragma once

#include <string>
#include <vector>

#include "learn/portfolio.hpp"
#include "study/study.hpp"

namespace eofcast {

/// The `[model]` table as a search needs it before `complete_model`: `auto` becomes `lstm`, and the published
/// preset fills in its way of training. Without a search it is unchanged.
ModelSettings model_for_search(const Settings& settings);

/// Checks `[search]` against the completed model and fills in its defaults. Completing twice changes nothing. It is
/// for settings without a method too, since it refuses the other keys then.
SearchSettings complete_search(const Settings& settings, const TaskShape& task);

struct Winner {
  /// Complete, and ready to be fitted.
  ModelSettings model;
  std::vector<Exhibit> exhibits;
  std::vector<std::string> notes;
  /// What the search cost, in nominal floating-point operations, trials taken from the journal included.
  double work = 0;
};

/// Designs a network on the training period alone. The answer depends neither on the threads, nor on the ranks, nor
/// on what the journal already holds.
Winner search_model(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor);

/// Runs the trials that the first rank hands out, until its `search_model` returns or fails.
void serve_search(const Task& task, const Settings& settings, Ranks& ranks, Monitor& monitor);

}  // namespace eofcast
