#pragma once

#include <string>
#include <vector>

#include "data/task.hpp"
#include "transform/predictor.hpp"
#include "transform/transform_settings.hpp"

namespace eofcast {

/// The transforms of a task, fitted to a training period: the terms in which every model sees the data.
struct Frame {
  Climate climate;
  /// The climate's places.
  Space space;
  /// Of each place in fitting, with a mean of 1.
  std::vector<double> weight;
  /// The lengths of the trailing means on offer, ascending. The baseline, if there is one, is the last.
  std::vector<size_t> spans;
  bool has_baseline = false;
  /// Whether the mean was taken over so many independent steps that it is a level to which anomalies return. In a
  /// short record they only seem to, because the mean includes the steps to be predicted.
  bool has_steady_mean = false;
  std::vector<PredictorTransform> predictors;
  /// Seasons: the training years, what each place's anomaly is multiplied by, and the result as year x place.
  std::vector<double> years;
  std::vector<float> gain;
  Matrix<float> year_anomalies;
  TransformSettings settings;

  /// Sees those rows of the target, and of each predictor what was known by then.
  static Frame fit(const Task& task, const TrainingPeriod& period, const TransformSettings& settings);

  size_t places() const { return climate.size(); }
  /// A few stations, say, where the work of one step is not worth sharing among threads.
  static constexpr size_t few_places = 100;
  bool is_small() const { return places() <= few_places; }
  size_t baseline_span() const { return has_baseline ? spans.back() : 0; }
  /// Of all the predictors, or of those that are known ahead.
  size_t predictor_indices(bool only_ahead = false) const;
  size_t local_predictors(bool only_ahead = false) const;
  /// The predictors for whose seasons a case must wait: those that it lacks at most of the places in use.
  std::vector<std::string> awaited(Case issue) const;
  /// The places among some locations of the record.
  Region places_of(const Region& region) const;

  Archive save() const;
  static Frame load(const Archive& archive, const TransformSettings& settings);
};

}  // namespace eofcast
