#include "learn/training.hpp"

#include <algorithm>

#include "learn/history.hpp"

namespace eofcast {

Training::Training(const Frame& fitted, const Task& task, const Options& options, Monitor& watcher)
    : frame(fitted),
      anomalies(Past(task.target.series, options.rows), fitted.climate),
      leads(options.leads),
      random(options.random),
      monitor(watcher),
      driver_indices(options.rows, fitted.driver_indices()) {
  for (size_t i = 0; i < frame.local_drivers(); ++i) local_drivers.emplace_back(rows(), frame.places());
  DriverRows drivers(frame, task);
  for (size_t row = 0; row < rows(); ++row) {
    phases.push_back(task.target.series.time.phase(row));
    drivers.read(row, row, driver_indices, local_drivers);
  }
}

const Timelines& Training::timelines() const {
  std::call_once(built_, [&] { timelines_.emplace(anomalies); });
  return *timelines_;
}

// At the very start of a record the baseline is the mean of a few steps, which is not how it behaves later.
size_t Training::first_issue(size_t lookback) const {
  return std::max(lookback - 1, std::min(rows() / 20, frame.baseline_span() / 5));
}

}  // namespace eofcast
