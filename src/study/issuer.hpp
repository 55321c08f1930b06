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

  /// A forecast with all that is scored. Rows must ascend.
  Forecast issue(Case issue, const Observer& observer = {}) { return make(issue, observer, false); }
  /// The same with the products that only a published forecast has.
  Forecast publish(Case issue) { return make(issue, {}, true); }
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

  Forecast make(Case issue, const Observer& observer, bool with_products);
  Draft draft(Case issue, const Observer& observer);
  Bounds bounds_at(Case issue) const;
  void add_indices(Case issue, const Draft& drafted, float correction, bool with_products, Forecast& forecast) const;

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
