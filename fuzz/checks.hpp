#pragma once

#include <cstdlib>

#include "io/time/timeline.hpp"

namespace eofcast::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// What the rest of eofcast assumes of any time axis.
inline void check_timeline(const io::Part& part) {
  const io::Timeline timeline = io::make_timeline({part}, {});
  const TimeAxis& axis = timeline.axis;
  require(axis.periods.size() == axis.size() && timeline.held.size() == axis.size());
  for (size_t row = 0; row < axis.size(); ++row) {
    require(axis.periods[row].start < axis.periods[row].end);
    require(row == 0 ||
            (axis.stamps[row - 1] < axis.stamps[row] && axis.periods[row - 1].end <= axis.periods[row].end));
  }
  for (size_t step = 0; step < part.times.stamps.size(); ++step)
    require(part.times.stamps[step] == io::Times::unknown || timeline.rows[0][step] < axis.size());
}

}  // namespace eofcast::fuzz
