#pragma once

#include <vector>

#include "data/task.hpp"
#include "io/output/forecast_source.hpp"
#include "verify/verification.hpp"

/// The scores by which a seasonal outlook is masked go into its files, so that a review judges what was published.
namespace eofcast::app {

/// None for a task of steps, or without a hindcast.
io::HindcastScores scores_to_publish(const Task& task, const Verification& skill);

/// The reverse, for a task whose locations are `columns` of the file. It has no maps if the file has no scores.
Verification published_skill(const io::ForecastSource& file, size_t issue, const Task& task,
                             const std::vector<size_t>& columns);

}  // namespace eofcast::app
