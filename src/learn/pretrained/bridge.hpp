#pragma once

#include <span>
#include <vector>

#include "learn/history.hpp"
#include "learn/pretrained/pretraining.hpp"
#include "learn/training_set.hpp"

namespace eofcast::pretrained {

/// Takes an observed record into the terms of a pretraining, and forecasts back to its places.
class Bridge {
 public:
  static Bridge fit(const Pretraining& pretraining, const TrainingSet& training, bool keep_remainder);

  /// The training period. A forecaster's normal lies in the past, so unless the frame's does, each row is given the
  /// mean of those before it.
  Track track(const InputLayout& layout, const TrainingSet& training, bool normal_is_past) const;
  /// Anomalies as lead x place.
  Matrix<float> forecast(const Dynamics& dynamics, const Frame& frame, const History& history) const;

  Archive save() const;
  static Bridge load(const Archive& archive);

 private:
  void fit_way_back(const SharedModes& modes, const TrainingSet& training, const Matrix<float>& coefficients,
                    bool keep_remainder);
  /// Row x place to row x channel, or to row x (site, channel) for some sites.
  Matrix<float> channels(View<const float> fields, const Frame& frame, std::span<const size_t> sites) const;
  void write_predictors(const std::vector<std::span<const float>>& fields, std::span<float> out) const;
  /// Site x (lead, output).
  Matrix<float> departures(const Dynamics& dynamics, const Frame& frame, const History& history,
                           std::span<const size_t> sites) const;

  /// Mode x place, for the target and then each predictor of the pretraining.
  std::vector<Matrix<float>> encoders_;
  /// Mode space: the modes as this record has them, and as lead x place the share that is left of what they leave out.
  Matrix<float> patterns_, remainder_slopes_;
  /// Cell space: the stencil of each place in turn.
  std::vector<size_t> stencils_;
};

}  // namespace eofcast::pretrained
