#pragma once

#include <vector>

#include "core/random.hpp"
#include "learn/pretrained/shared_modes.hpp"
#include "learn/pretrained/tracks.hpp"

namespace eofcast::pretrained {

struct RunTerms {
  /// The target, then the predictors.
  const std::vector<SharedModes>& modes;
  const InputLayout& layout;
  bool seasonal = false;
  /// 0 for no baseline.
  double baseline_years = 0;

  /// The trailing mean around which variances are measured.
  static double trailing_years(double baseline_years) { return baseline_years > 0 ? baseline_years : 30; }
};

/// A run as it would look to a forecaster who lived in it: its anomalies are from the normal of some earlier decades.
Track track_of(const SimulatedRun& run, const RunTerms& terms, Random random);

}  // namespace eofcast::pretrained
