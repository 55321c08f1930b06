#pragma once

#include <functional>
#include <vector>

#include "study/distribution.hpp"
#include "study/pipeline.hpp"
#include "study/track_record.hpp"

namespace eofcast {

/// Issues a pipeline's forecasts from a record, going forward in time. It refers to all that it is given.
class Issuer {
 public:
  /// Sees each part's anomalies, and their blend.
  using Observer =
      std::function<void(const History&, const std::vector<Matrix<float>>& parts, const Matrix<float>& blend)>;

  /// The errors of issues before `first_row` do not correct the spread, since their history is too short.
  Issuer(const Pipeline& pipeline, const Task& record, const Settings& settings, size_t first_row = 0);

  /// Rows must ascend.
  Forecast issue(Case issue, const Observer& observer = {});
  const Anomalies& anomalies() const { return stream_.anomalies(); }

 private:
  /// A forecast before the track record has corrected it, as lead x place.
  struct Draft {
    Bounds bounds;
    Matrix<float> mean;
    Spread::Factors factors;
    /// The part of those factors that guidance brings; empty if none.
    Matrix<float> guided;
  };

  Draft draft(Case issue, const Observer& observer);
  Bounds bounds_at(Case issue) const;
  void add_chances(Case issue, const Draft& drafted, const Distribution& distribution, Forecast& forecast) const;
  Estimate estimate_indices(const Draft& drafted, float correction) const;
  Matrix<float> located(Matrix<float> values) const;

  const Pipeline& pipeline_;
  const Frame& frame_;
  const Task& record_;
  const Settings& settings_;
  size_t leads_;
  HistoryStream stream_;
  TrackRecord track_record_;
  /// The first row that the track record has yet to consider.
  size_t next_row_;
};

/// The track record that an issuer keeps.
TrackRecord track_record_of(const Pipeline& pipeline, const Settings& settings);

}  // namespace eofcast
