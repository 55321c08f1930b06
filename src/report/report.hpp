#pragma once

#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "data/forecast.hpp"
#include "data/shape.hpp"
#include "data/task.hpp"
#include "verify/verification.hpp"

namespace eofcast {

struct ReportInput {
  std::string title;
  /// The data are simulated, and the page must say so.
  bool simulated = false;
  const Task& task;
  const Verification& verification;
  /// Both null when there is no forecast; `no_forecast` then says why.
  const Forecast* forecast = nullptr;
  const Reference* reference = nullptr;
  std::string no_forecast = {};
  /// What the method shows of itself.
  std::vector<Exhibit> exhibits = {};
  /// What was done to the data.
  std::vector<std::string> notes = {};
  /// As TOML.
  std::string recipe = {};
  std::string version = {};
  /// May be null.
  const Boundaries* boundaries = nullptr;
};

/// One page of HTML that works offline.
std::string render_report(const ReportInput& input);

}  // namespace eofcast
