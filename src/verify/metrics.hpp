#pragma once

#include <span>
#include <string_view>

#include "verify/tally.hpp"

namespace eofcast {

struct Metric {
  std::string_view name;
  std::string_view title;
  /// The range, which may be infinite, and the value of a perfect forecast.
  double least, most, perfect;
  /// What a forecast without skill scores; NaN if that depends on the data.
  double no_skill;
  /// Whether it is in the target's units, rather than a pure number.
  bool has_units;
  /// Not finite where the sums do not define it.
  double (*value)(const verify::Totals& totals, verify::Source source);
};

/// Every metric, in the order of scores.csv.
std::span<const Metric> metrics();

}  // namespace eofcast
