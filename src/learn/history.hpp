#pragma once

#include <span>
#include <vector>

#include "transform/frame.hpp"
#include "transform/year_waves.hpp"

namespace eofcast {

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
  /// Step x index, and for each local predictor step x place.
  Matrix<float> predictor_indices;
  std::vector<Matrix<float>> local_predictors;
  /// Each predictor's scaled anomalies at the issue time.
  std::vector<std::span<const float>> predictor_fields;
  /// The greatest share of a predictor's variance that is unknown, because it is late.
  double staleness = 0;
  /// Steps: each place's mean squared change over the last `volatility_span` steps, over that in training.
  std::vector<float> volatility;
  /// The phase of the year at the issue time and at each lead.
  std::vector<double> phases;
  /// In which the first lead ends.
  int year = 0;

  /// Long enough to measure a variance to a third, and short enough to notice a stormy spell.
  static constexpr size_t volatility_span = 20;

  size_t leads() const { return phases.size() - 1; }
  std::span<const float> now() const { return recent.row(recent.rows() - 1); }
};

/// Reads the predictors of a task at the target's rows.
class PredictorRows {
 public:
  PredictorRows(const Frame& frame, const Task& task);
  /// Writes the predictors of a target row to row `at` of the outputs.
  void read(size_t row, size_t at, View<float> indices, std::vector<Matrix<float>>& local);
  const std::vector<PredictorReader>& readers() const { return readers_; }

 private:
  const Frame* frame_;
  const TimeAxis* time_;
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
  PredictorRows predictors_;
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
