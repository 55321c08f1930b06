#pragma once

#include <memory>
#include <string>
#include <vector>

#include "study/pipeline.hpp"
#include "verify/scorer.hpp"

namespace eofcast {

/// Scores each source of guidance as a further reference, and the forecast beside it, on the hindcasts for which the
/// source has a start.
class GuidanceScores {
 public:
  GuidanceScores(const Task& record, const ScorerSetup& setup);

  void add(const Pipeline& pipeline, Case issue, const Forecast& forecast);
  /// Adds the sources' scores to the study's, and returns the table for the report, if there is any guidance.
  std::vector<Exhibit> finish(Verification& verification) const;

 private:
  struct Contest {
    std::string name;
    std::unique_ptr<Scorer> scorer;
    /// Area-weighted, over the values that the source, the forecast and the observations all have.
    double area = 0, source_squares = 0, forecast_squares = 0, climatology_squares = 0;
  };

  std::vector<Contest> contests_;
};

}  // namespace eofcast
