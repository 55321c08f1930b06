#pragma once

#include <span>
#include <string>

#include "data/task.hpp"

namespace eofcast {

inline bool is_of_daily_rain(Statistic statistic) { return statistic > Statistic::sum; }

/// What such a statistic measures.
Variable rain_variable(Statistic statistic);

/// The millimetres in a day of one of the record's units. Throws `UsageError`, naming `label`, unless the record is of
/// daily steps in millimetres or a rate of them.
double millimetres_per_unit(const Series& series, Statistic statistic, const std::string& label);

/// The statistic of one season's days, in millimetres. The count of wet days is scaled up for the days that are
/// missing. A dry spell or an onset is missing if those days could have changed it. The onset counts the first day as
/// 1, and is the day after the last if the rains never began.
float rain_statistic(std::span<const float> days, Statistic statistic, const RainRules& rules);

}  // namespace eofcast
