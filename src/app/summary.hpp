#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/provenance.hpp"
#include "verify/verification.hpp"

namespace eofcast::app {

struct Summary {
  /// "ok" or "hindcast-only".
  std::string status;
  const Provenance& provenance;
  const io::ForecastLayout& layout;
  const Verification& verification;
  /// The issue time of the forecast, if there is one.
  std::string issued = {};
  std::string train_until = {};
  std::vector<std::string> awaited = {}, notes = {}, files = {};
  std::uint64_t training_steps = 0;
  double training_seconds = 0, seconds = 0;
};

/// summary.json.
std::string summary_json(const Summary& summary);

}  // namespace eofcast::app
