#include "transform/season_total.hpp"

#include "data/rate.hpp"

namespace eofcast {
Variable season_variable(const Variable& variable, Statistic statistic) {
  const std::optional<Rate> rate = statistic == Statistic::sum ? rate_of(variable) : std::nullopt;
  if (!rate) return variable;
  // The standard name is that of the rate, and goes with it.
  return {variable.name, rate->amount,
          "Season's total of " + (variable.long_name.empty() ? variable.name : variable.long_name), ""};
}

}  // namespace eofcast
