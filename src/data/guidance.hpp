#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "data/calendar.hpp"

namespace eofcast {

/// Another system's forecasts of the target, on the target's locations and in its calendar. Their units may be any.
struct Guidance {
  /// One run of that system.
  struct Start {
    /// When the run begins, and when it may first be used.
    Instant time = 0, known = 0;
    /// What each lead is for, ascending. A value at an instant has a period of no length. Empty if the file has a
    /// single lead that is taken to hold the target's season.
    std::vector<Period> periods;
    /// Lead x location: the mean of the members that have a value, and their standard deviation, which is empty without
    /// members.
    Matrix<float> mean, spread;
  };

  std::string name;
  /// In order of time. There may be none, as when tonight's file has not come.
  std::vector<Start> starts;
  /// For a seasonal target: use only the starts of this month, from 1 to 12.
  std::optional<int> start_month = {};
};

}  // namespace eofcast
