#pragma once

#include "data/task.hpp"

namespace eofcast {

/// The season whose last month falls in `year`.
Period season_period(Season season, int year, Calendar calendar);

/// The days of an input's season that ends in a year.
float days_in_season(const Input& input, int year);
/// An onset above this stands for none.
double last_onset(const Input& input);

/// Whether a row is dated only by its year, so that it can stand for any season of it.
bool is_whole_year(const TimeAxis& time, Period period);

/// The year of a season's last month.
int closing_year(Period period, Calendar calendar);

/// One row a year, from the first season with a value to the last, each stamped as the last row that went into it.
/// A season is missing wherever one of its months is, or over a tenth of its days or weeks. The sum of a rate is an
/// amount, in other units. Throws `DataError`, naming `label`, if no season is complete.
Series seasons_of(const Series& series, Season season, Statistic statistic, const std::string& label,
                  const RainRules& rain = {});

/// The same for an input that names its season.
Series seasons_of(const Input& input);
/// What an input's seasons measure: the sum of a rate is an amount, and a statistic of daily rain is in days.
Variable season_variable(const Variable& variable, Statistic statistic);

}  // namespace eofcast
