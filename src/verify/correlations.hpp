#pragma once

#include <vector>

#include "verify/scorer.hpp"
#include "verify/thin.hpp"

namespace eofcast::verify {

/// Pearson's and Spearman's correlation of each place's forecasts with its observations, over the years of a seasonal
/// task. Unlike all other scores they need the values themselves, which seasons are few enough to keep.
class YearCorrelations {
 public:
  void add(const Outcome& issue, const Thinned& mapped);
  /// Adds their maps, the area means of those, and the correlations of each index box's track.
  void report(size_t boxes, Verification& verification) const;

 private:
  /// For each issue, by mapped location.
  std::vector<std::vector<float>> forecasts_, observations_;
};

}  // namespace eofcast::verify
