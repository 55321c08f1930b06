#pragma once

#include <string>

#include "data/forecast.hpp"
#include "data/task.hpp"

/// Whether data are fresh, and a forecast is still one of the future.
namespace eofcast::app {

/// Throws `DataError` if the data ended more than so many days ago. A seasonal forecast rests on its predictors. Any
/// other rests on the target, and can wait a little for a predictor. What is known ahead is never stale.
void refuse_stale(const Task& task, double days);

/// Whether the forecast is of a season, and some observed input goes on to its end.
bool season_is_over(const Task& task, const Forecast& forecast);
std::string past_season_note(const Task& task, const Forecast& forecast);

}  // namespace eofcast::app
