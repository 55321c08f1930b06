#pragma once

#include <string>
#include <vector>

#include "core/monitor.hpp"

namespace eofcast::app {

struct VerifyRequest {
  /// A path, glob or URL of files in the layout of hindcast.nc, or of CPT.
  std::string forecast;
  /// The observations, and any further forecast files.
  std::vector<std::string> data;
  /// A folder for scores.csv, summary.json and report.html; empty for none.
  std::string out = {};
  /// The forecast's variable, if the file does not name it.
  std::string variable = {};
  /// As `--set`.
  std::vector<std::string> overrides = {};
  /// The period that climatology is fitted to, as "1991/2020"; empty for the one that was issued with the forecasts
  /// or else to have it chosen.
  std::string climatology = {};
  /// Skip the checks that the observations are plausible, and agree with the forecasts in level and scale.
  bool trust_values = false;
  /// Of stations whose files do not say where they are: "NAME=LAT,LON", or "LAT,LON" for the only one.
  std::vector<std::string> positions = {};
};

/// Scores the forecasts beside climatology and persistence. Returns the scores as text for a terminal.
std::string verify(const VerifyRequest& request, Monitor& monitor);

}  // namespace eofcast::app
