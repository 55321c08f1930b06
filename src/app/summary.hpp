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
/// The summary.json of a folder whose `files` are being replaced.
std::string incomplete_summary(const std::vector<std::string>& files);
/// The results that the text of a summary.json lists; none if it is not one of ours.
std::vector<std::string> files_in_summary(const std::string& text);

}  // namespace eofcast::app
