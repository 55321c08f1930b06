#pragma once

#include <string>
#include <vector>

#include "core/monitor.hpp"

namespace eofcast::app {

struct VerifyRequest {
  /// Any file in the layout of hindcast.nc.
  std::string forecast;
  /// The observations.
  std::vector<std::string> data;
  /// A folder for scores.csv, summary.json and report.html; empty for none.
  std::string out = {};
  /// The forecast's variable, if the file does not name it.
  std::string variable = {};
  /// As `--set`.
  std::vector<std::string> overrides = {};
};

/// Scores the forecasts beside climatology and persistence, which are fitted to the observations before the first
/// of them. Returns the scores as text for a terminal.
std::string verify(const VerifyRequest& request, Monitor& monitor);

}  // namespace eofcast::app
