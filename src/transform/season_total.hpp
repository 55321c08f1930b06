#pragma once

#include "data/task.hpp"

namespace eofcast {

/// What an input's seasons measure: the sum of a rate is an amount.
Variable season_variable(const Variable& variable, Statistic statistic);

}  // namespace eofcast
