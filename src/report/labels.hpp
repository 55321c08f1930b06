#pragma once

#include <string>

#include "data/task.hpp"

namespace eofcast::report {

/// What the forecasts are of, which for the sum of a rate is not what the record holds.
Variable forecast_variable(const Input& target);

/// The long name if there is one.
std::string variable_label(const Variable& variable);
/// A time stamp at the precision of the record's step: "Mar 2020" or "4 Jun 2005".
std::string stamp_label(Instant stamp, const TimeAxis& time);
/// The same for a forecast's valid time, which in a seasonal task is such as "Dec-Feb 2019/20".
std::string valid_label(Instant stamp, const Input& target);
/// "Lead (months)".
std::string lead_axis_label(Step step);
/// Seconds since 1970 in the browser's calendar, at the same date or as far through the year.
Instant browser_time(Instant stamp, Calendar calendar);

}  // namespace eofcast::report
