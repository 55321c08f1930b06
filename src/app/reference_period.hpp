#pragma once

#include <string>

#include "data/time_axis.hpp"

namespace eofcast::app {

/// The rows of the observations to which `verify` fits climatology.
struct ReferencePeriod {
  size_t first = 0, end = 0;
  /// A sentence that names them, and says if they include verified ones.
  std::string note;
  /// The first and the last, as "1991/2020".
  std::string years = {};

  /// `named` is "FROM/UNTIL". If it is empty: the rows before the verified ones if those are enough, and else all.
  static ReferencePeriod of(const TimeAxis& time, size_t first_verified, size_t end_verified, const std::string& named);
};

}  // namespace eofcast::app
