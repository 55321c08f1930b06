#pragma once

#include <string>
#include <vector>

#include "data/task.hpp"

namespace eofcast {

/// Turns a task whose target has a season into one that goes year by year, and is forecast one step ahead.
///
/// A row of the target is one year's season, and the same row of a predictor holds what is known for the next year's.
/// There is a blank row before the first season, and blank rows up to the last that can be forecast. The target's
/// notes say how the inputs were lined up. `model_output` numbers, from 1, the predictors that are known ahead.
Task task_of_seasons(const Task& task, const std::vector<int>& model_output);

/// The year in which the period of a row ends.
int year_of(const TimeAxis& time, size_t row);
/// In a task of seasons: the rows that have the target, and every predictor in the row before.
std::vector<size_t> complete_seasons(const Task& seasons);
/// "1961-1981, 1990 and 2003"
std::string list_years(const TimeAxis& time, const std::vector<size_t>& rows);

}  // namespace eofcast
