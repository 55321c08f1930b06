#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/case.hpp"

namespace eofcast {

/// Both are included.
struct YearRange {
  int first = 0, last = 0;
  int size() const { return last - first + 1; }
};

/// Reads "1991/2020" or "1991-2020".
std::optional<YearRange> parse_years(std::string_view text);

/// The rows of a target whose climate is called normal.
struct NormalPeriod {
  /// WMO's length of a normal.
  static constexpr int usual_years = 30;

  std::vector<size_t> rows;
  /// "1991/2020" or, if they are not whole years, such as "1989-07/2019-06".
  std::string label;

  /// The stated years, or else the latest that a fit may see. A hindcast that ends before the stated years do takes as
  /// many up to its own end. A season counts whether or not its predictors are there.
  static NormalPeriod of(const Task& record, const TrainingPeriod& training, std::optional<YearRange> stated,
                         bool is_hindcast);
};

/// Throws `DataError` if the record has too few of the years.
void require_years(const Task& record, YearRange years);

}  // namespace eofcast
