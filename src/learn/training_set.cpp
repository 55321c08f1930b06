#include "learn/training_set.hpp"

#include <algorithm>

#include "learn/history.hpp"

namespace eofcast {

TrainingSet::TrainingSet(const Frame& fitted, const Task& whole, const Options& options, Monitor& watcher)
    : frame(fitted),
      task(whole),
      anomalies(Past(task.target.series, options.period.chosen.empty() ? options.period.end : 0), fitted.climate),
      leads(options.leads),
      random(options.random),
      monitor(watcher),
      years(seasonal::YearProducts::of(fitted, task, options.period.chosen)) {
  PredictorRows all(frame, task, false), known_ahead(frame, task, true);
  predictors = all.blank(rows());
  ahead = known_ahead.blank(rows());
  for (size_t row = 0; row < rows(); ++row) {
    phases.push_back(task.target.series.time.phase(row));
    all.read(row, 0, row, predictors);
    known_ahead.read(row, 0, row, ahead);
  }
}

const Timelines& TrainingSet::timelines() const {
  std::call_once(built_, [&] { timelines_.emplace(anomalies); });
  return *timelines_;
}

// At the very start of a record the baseline is the mean of a few steps, which is not how it behaves later.
size_t TrainingSet::first_issue(size_t lookback) const {
  return std::max(lookback - 1, std::min(rows() / 20, frame.baseline_span() / 5));
}

}  // namespace eofcast
