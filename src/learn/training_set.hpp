#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/monitor.hpp"
#include "core/random.hpp"
#include "learn/history.hpp"
#include "learn/seasonal/year_products.hpp"
#include "learn/timelines.hpp"
#include "transform/frame.hpp"

namespace eofcast {

/// All that a learner may see: the training period in the terms of a frame. Threads may share one.
class TrainingSet {
 public:
  struct Options {
    TrainingPeriod period;
    size_t leads = 1;
    Random random{1};
  };

  /// Refers to the frame, the task and the monitor.
  TrainingSet(const Frame& fitted, const Task& whole, const Options& options, Monitor& watcher);

  /// Of steps. A task of seasons has `years` instead.
  size_t rows() const { return anomalies.rows(); }
  /// Built on first use: only models in cell space need this second copy of the field.
  const Timelines& timelines() const;
  /// The first row from which to learn, for a model that looks `lookback` rows back.
  size_t first_issue(size_t lookback) const;

  const Frame& frame;
  /// For its names and places.
  const Task& task;
  const Anomalies anomalies;
  const size_t leads;
  const Random random;
  Monitor& monitor;
  /// Of the year, for each row.
  std::vector<double> phases;
  /// At each row: all the predictors, and those that are known ahead.
  PredictorValues predictors, ahead;
  const seasonal::YearProducts years;

 private:
  mutable std::once_flag built_;
  mutable std::optional<Timelines> timelines_;
};

}  // namespace eofcast
