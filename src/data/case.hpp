#pragma once

#include <vector>

#include "data/task.hpp"

namespace eofcast {

/// A record, and an issue time in it: the end of one of its rows.
struct Case {
  const Task* record = nullptr;
  size_t row = 0;

  const Series& target() const { return record->target.series; }
  /// The stamp of the last observation used.
  Instant init() const { return record->inits.empty() ? target().time.stamps[row] : record->inits[row]; }
  /// Leads count from 1.
  Instant valid_time(size_t lead) const {
    const TimeAxis& time = target().time;
    return row + lead < time.size() ? time.stamps[row + lead] : time.stamp_after(row, lead);
  }
  /// What came of it, as lead x location. The record must reach that far.
  View<const float> outcome(size_t leads) const { return target().values.view().row_range(row + 1, leads); }
};

/// The rows of a target that a fit may see.
struct TrainingPeriod {
  /// None from this one on.
  size_t end = 0;
  /// Seasons are independent of each other, so a fit takes any choice of them. Empty: every row before `end`.
  std::vector<size_t> chosen = {};

  size_t size() const { return chosen.empty() ? end : chosen.size(); }
};

}  // namespace eofcast
