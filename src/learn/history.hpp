#pragma once

#include <span>
#include <vector>

#include "transform/frame.hpp"
#include "transform/year_waves.hpp"

namespace eofcast {

/// Predictors over some steps.
struct PredictorValues {
  /// Step x index.
  Matrix<float> indices;
  /// For each local predictor: step x place.
  std::vector<Matrix<float>> local;
};

/// All that a model may know when it forecasts: the anomalies up to the issue time, and nothing later.
struct History {
  /// Step x place; the last row is the issue time's.
  Matrix<float> recent;
  /// One mean for each span of the frame.
  Matrix<float> trailing;
  /// The slow level of each place; zero without a baseline.
  std::vector<float> baseline;
  /// How the seasonal cycle over the baseline's years departs from the normal one, at the issue time and at each
  /// lead; zero without a baseline or a cycle. Empty unless the stream was asked for it.
  Matrix<float> cycle_drift;
  /// The last anomaly actually observed, where `recent` fills gaps.
  std::vector<float> last_observed;
  /// The predictors over the steps of `recent`, and those that are known ahead over the leads.
  PredictorValues predictors, ahead;
  /// Each predictor's scaled anomalies at the issue time.
  std::vector<std::span<const float>> predictor_fields;
  /// For each lead: the greatest share of a predictor's variance that is unknown up to then, because it has not come.
  std::vector<double> staleness;
  /// Steps: each place's mean squared change over the last `volatility_span` steps, over that in training.
  std::vector<float> volatility;
  /// The phase of the year at the issue time and at each lead.
  std::vector<double> phases;
  /// In which the first lead ends.
  int year = 0;

  /// Long enough to measure a variance to a third, and short enough to notice a stormy spell.
  static constexpr size_t volatility_span = 20;

  /// Among the indices of all the predictors, sets those that are known ahead to their values at a lead, from 0.
  template <class T>
  void put_known_ahead(const Frame& frame, size_t lead, std::span<T> indices) const {
    for (size_t all = 0, own = 0; const PredictorTransform& predictor : frame.predictors)
      for (size_t i = 0; i < predictor.indices(); ++i, ++all)
        if (predictor.known_ahead) indices[all] = ahead.indices(lead, own++);
  }
  size_t leads() const { return phases.size() - 1; }
  std::span<const float> now() const { return recent.row(recent.rows() - 1); }
};

/// Reads the predictors of a task at the target's steps: all of them, or those that are known ahead.
class PredictorRows {
 public:
  PredictorRows(const Frame& frame, const Task& task, bool only_ahead);

  /// Room for so many steps.
  PredictorValues blank(size_t steps) const;
  /// Writes what is known at a target row of the step `lead` after it to step `at` of the values.
  void read(size_t row, size_t lead, size_t at, PredictorValues& values);
  const std::vector<PredictorReader>& readers() const { return readers_; }

 private:
  const Frame* frame_;
  const TimeAxis* time_;
  bool only_ahead_;
  std::vector<const PredictorTransform*> transforms_;
  std::vector<PredictorReader> readers_;
};

/// Walks forward through a record and gives the history at each issue time, keeping only running sums.
class HistoryStream {
 public:
  HistoryStream(const Frame& frame, const Task& task, size_t lookback, bool with_cycle_drift = false);

  /// Rows must not go back, and must have `lookback` - 1 rows before them.
  const History& at(size_t row, size_t leads);
  const Anomalies& anomalies() const { return anomalies_; }

 private:
  /// Reads some places of each row that leaves or enters the last `span` rows on the way to `end`, and calls
  /// `add(row, sign, values)` with a sign of -1 or 1.
  template <class Add>
  void slide(size_t span, size_t end, size_t first, size_t count, const Add& add) const;
  void advance_sums(size_t end);
  void advance_window(size_t end);
  void advance_cycle(size_t end);
  void advance_volatility(size_t end);

  const Frame* frame_;
  const TimeAxis* time_;
  Anomalies anomalies_;
  PredictorRows predictors_, ahead_;
  /// The rows before this one are in the sums and the window.
  size_t end_ = 0;
  Matrix<double> sums_;
  /// Wave x place: the sums of anomaly times wave over the baseline. Empty unless asked for.
  Matrix<double> wave_sums_;
  std::vector<YearWaves> waves_;
  /// The squared changes of the latest rows, each at its row modulo their number; missing at a gap.
  Matrix<float> changes_;
  History history_;
};

}  // namespace eofcast
