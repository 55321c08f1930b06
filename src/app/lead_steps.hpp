#pragma once

#include <string>
#include <vector>

#include "io/output/forecast_reader.hpp"

namespace eofcast::app {

/// Where the leads of a forecast file fall among the steps of the observations.
struct LeadSteps {
  /// For each lead in the file's order, its step, from 1 for the one after the last observation.
  std::vector<size_t> steps;
  /// The position of the nearest lead in the file, and the step of the furthest.
  size_t nearest = 0, furthest_step = 0;
  /// Whether the nearest lead is for the step that holds `init`.
  bool from_zero = false;

  /// Throws `DataError`, which names the file by `path`, if the leads do not fall on separate steps.
  static LeadSteps of(const io::ForecastSource& file, const TimeAxis& observed, bool seasonal, const std::string& path);
};

}  // namespace eofcast::app
