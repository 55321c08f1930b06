#pragma once

#include <optional>
#include <string>

#include "data/task.hpp"

namespace eofcast {

/// Units such as mm/day, taken apart.
struct Rate {
  /// "mm"
  std::string amount;
  /// A day.
  Step per;
};

/// Nothing unless the units are an amount per second, minute, hour, day, week, month or year.
std::optional<Rate> rate_of(const std::string& units);

/// What an input's seasons measure: the sum of a rate is an amount.
Variable season_variable(const Variable& variable, Statistic statistic);

}  // namespace eofcast
