#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// What forecasts are read for. Leads that only count are steps of its time axis.
struct ForecastTarget {
  const TimeAxis& time;
  bool seasonal = false;
};

/// One member's values at one lead, with times in the file's calendar.
struct ForecastMap {
  /// Where the part's reader has it.
  size_t step = 0, level = 0;
  Instant start = 0, known = 0;
  /// Of no length for a value at an instant.
  Period period;
  /// Tells the members of a start apart: a number, and how long before that start a lagged member began.
  std::pair<double, Instant> member = {};
  /// Its position in `ForecastPart::models`.
  size_t model = 0;
};

/// The forecasts of one variable in one file.
struct ForecastPart {
  /// Of its times, only the calendar and `ends_steps_under` count.
  Part part;
  std::vector<ForecastMap> maps = {};
  /// Empty unless the file names them.
  std::vector<std::string> models = {};
  bool has_model_axis = false;
};

/// Which of a variable's levels the key `level` chooses. Throws if it chooses none, or has nothing to choose from.
size_t chosen_level(const Part& part, const Axis& levels, std::optional<double> level);

}  // namespace eofcast::io
