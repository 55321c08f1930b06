#pragma once

#include <optional>
#include <string>

#include "data/series.hpp"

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
/// The same, heeding `is_daily_amount`.
std::optional<Rate> rate_of(const Variable& variable);

}  // namespace eofcast
