#include "learn/history.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace eofcast {
namespace {

void shift_up(Matrix<float>& window, size_t rows) {
  std::shift_left(window.flat().begin(), window.flat().end(), static_cast<std::ptrdiff_t>(rows * window.columns()));
}

}  // namespace

DriverRows::DriverRows(const Frame& frame, const Task& task) : frame_(&frame), time_(&task.target.series.time) {
  for (size_t i = 0; i < frame.drivers.size(); ++i) readers_.emplace_back(frame.drivers[i], task.predictors[i].series);
}

void DriverRows::read(size_t row, size_t at, View<float> indices, std::vector<Matrix<float>>& local) {
  size_t column = 0, field = 0;
  for (size_t i = 0; i < readers_.size(); ++i) {
    const Driver& driver = frame_->drivers[i];
    readers_[i].read(time_->periods[row], time_->calendar, indices.row(at).subspan(column),
                     driver.is_local() ? local[field++].row(at) : std::span<float>());
    column += driver.indices();
  }
}

HistoryStream::HistoryStream(const Frame& frame, const Task& task, size_t lookback)
    : frame_(&frame),
      time_(&task.target.series.time),
      anomalies_(Past(task.target.series), frame.climate),
      drivers_(frame, task),
      sums_(frame.spans.size(), frame.places()),
      history_{.recent = {lookback, frame.places()},
               .trailing = {frame.spans.size(), frame.places()},
               .baseline = std::vector<float>(frame.places()),
               .driver_indices = {lookback, frame.driver_indices()},
               .local_drivers = std::vector(frame.local_drivers(), Matrix<float>(lookback, frame.places()))} {}

const History& HistoryStream::at(size_t row, size_t leads) {
  advance_sums(row + 1);
  advance_window(row + 1);
  end_ = row + 1;
  if (frame_->has_baseline) std::ranges::copy(history_.trailing.row(sums_.rows() - 1), history_.baseline.begin());
  history_.last_observed = anomalies_.last_observed(row);
  history_.phases.clear();
  for (size_t lead = 0; lead <= leads; ++lead) history_.phases.push_back(time_->phase(row, lead));
  return history_;
}

// Sums of floats in double precision are all but exact, so the means do not depend on where the walk began.
void HistoryStream::advance_sums(size_t end) {
  parallel_blocks(frame_->places(), 8 * location_block, [&](size_t first, size_t count) {
    Matrix<float> values(1, count);
    for (size_t k = 0; k < sums_.rows(); ++k) {
      const std::span<double> sums = sums_.row(k).subspan(first, count);
      const auto add_rows = [&](size_t from, size_t to, double sign) {
        for (size_t row = from; row < to; ++row) {
          anomalies_.read(row, first, values);
          for (size_t i = 0; i < count; ++i) sums[i] += sign * values(0, i);
        }
      };
      const size_t span = frame_->spans[k], start = end - std::min(end, span);
      add_rows(end_ - std::min(end_, span), std::min(start, end_), -1);
      add_rows(std::max(start, end_), end, 1);
      const double share = 1 / static_cast<double>(end - start);
      for (size_t i = 0; i < count; ++i) history_.trailing(k, first + i) = static_cast<float>(sums[i] * share);
    }
  });
}

void HistoryStream::advance_window(size_t end) {
  const size_t lookback = history_.recent.rows(), fresh = std::min(lookback, end - end_);
  shift_up(history_.recent, fresh);
  shift_up(history_.driver_indices, fresh);
  for (Matrix<float>& field : history_.local_drivers) shift_up(field, fresh);
  for (size_t row = end - fresh; row < end; ++row) {
    const size_t step = lookback - (end - row);
    std::ranges::copy(anomalies_.row(row), history_.recent.row(step).begin());
    drivers_.read(row, step, history_.driver_indices, history_.local_drivers);
  }
}

}  // namespace eofcast
