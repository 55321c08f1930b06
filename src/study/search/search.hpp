#pragma once

#include <string>
#include <vector>

#include "learn/portfolio.hpp"
#include "study/study.hpp"

namespace eofcast {

/// The `[model]` table as a search needs it before `complete_model`. The published preset makes `auto` an `lstm`, and
/// fills in its way of training.
ModelSettings model_for_search(const Settings& settings);

/// Checks `[search]` against the model, which is not yet completed, and fills in its defaults. Completing twice changes
/// nothing. It is for settings without a method too, since it refuses the other keys then.
SearchSettings complete_search(const Settings& settings, const TaskShape& task);

struct Winner {
  /// Complete, and ready to be fitted.
  ModelSettings model;
  /// What the search chose of it, for `learners_of`; empty if there was nothing to choose.
  std::string genome;
  /// Every trial, for search.csv.
  Table trials;
  std::vector<Exhibit> exhibits;
  std::vector<std::string> notes;
  /// What the search cost, in nominal floating-point operations, trials taken from the journal included.
  double work = 0;
};

/// Designs a network on the training period alone. The answer depends neither on the threads, nor on the ranks, nor
/// on what the journal already holds.
Winner search_model(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor);

/// The portfolio, with the winner of any search as its network.
std::vector<Learner> learners_of(const Settings& settings, const TaskShape& task, const std::string& winner);
/// Where a stored model keeps it.
inline constexpr const char* winner_entry = "search_winner";

/// Runs the trials that the first rank hands out, until its `search_model` returns or fails.
void serve_search(const Task& task, const Settings& settings, Ranks& ranks, Monitor& monitor);

}  // namespace eofcast
