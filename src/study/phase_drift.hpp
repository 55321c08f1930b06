#pragma once

#include <optional>
#include <span>
#include <vector>

namespace eofcast {

/// How one oscillation slips against another.
struct PhaseDrift {
  /// In steps.
  double period = 0;
  /// The middle of each stretch of a few periods, and the steps by which the run is then ahead of the truth.
  std::vector<double> steps, lead;
};

/// By complex demodulation at the truth's strongest frequency. Nothing if that holds too little of its variance to
/// have a phase, or if the series are too short.
std::optional<PhaseDrift> phase_drift(std::span<const double> truth, std::span<const double> run);

}  // namespace eofcast
