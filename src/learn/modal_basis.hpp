#pragma once

#include "learn/model.hpp"
#include "transform/pod.hpp"

namespace eofcast {

/// The way into mode space and back. Modes are taken from the departures from the baseline. On the way back, what
/// they leave out of today's departure is added again, damped, since it is what persists locally.
class ModalBasis {
 public:
  static ModalBasis fit(const Learner& learner, const TrainingSet& training);

  size_t size() const { return pod_.size(); }
  const Pod& pod() const { return pod_; }
  /// Mode x place. Places that had no say in the modes have their regression on them.
  const Matrix<float>& patterns() const { return patterns_.empty() ? pod_.modes() : patterns_; }

  /// The length of the baseline from which departures are taken; 0 for none.
  size_t baseline_span() const { return baseline_span_; }
  /// Today's departure at each place.
  std::vector<float> departure(const History& history) const;
  /// The coefficients of the anomalies at every training row.
  Matrix<float> track(const TrainingSet& training) const;
  /// The coefficients of one field.
  std::vector<float> encode(std::span<const float> field) const;
  /// Anomalies as lead x place, from the coefficients of their departures from today's baseline.
  Matrix<float> field(const History& history, View<const float> departures) const;

  Archive save() const;
  static ModalBasis load(const Archive& archive);

 private:
  void regress_patterns(const TrainingSet& training, View<const float> coefficients);

  size_t baseline_span_ = 0;
  Pod pod_;
  Matrix<float> patterns_;
  /// Lead x place; empty if the remainder is dropped.
  Matrix<float> remainder_slopes_;
};

/// Each row less its trailing mean over `span` rows.
Matrix<float> departures_from_trailing_mean(View<const float> values, size_t span);

}  // namespace eofcast
