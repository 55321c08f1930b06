#include "learn/history.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "transform/season.hpp"

namespace eofcast {
namespace {

void shift_up(Matrix<float>& window, size_t rows) {
  std::shift_left(window.flat().begin(), window.flat().end(), static_cast<std::ptrdiff_t>(rows * window.columns()));
}

}  // namespace

PredictorRows::PredictorRows(const Frame& frame, const Task& task, bool only_ahead)
    : frame_(&frame), time_(&task.target.series.time), only_ahead_(only_ahead) {
  for (size_t i = 0; i < frame.predictors.size(); ++i) {
    if (only_ahead && !frame.predictors[i].known_ahead) continue;
    transforms_.push_back(&frame.predictors[i]);
    readers_.emplace_back(frame.predictors[i], task.predictors[i]);
  }
}

PredictorValues PredictorRows::blank(size_t steps) const {
  PredictorValues values{{steps, frame_->predictor_indices(only_ahead_)}};
  for (size_t i = 0; i < frame_->local_predictors(only_ahead_); ++i) values.local.emplace_back(steps, frame_->places());
  return values;
}

void PredictorRows::read(size_t row, size_t lead, size_t at, PredictorValues& values) {
  for (size_t i = 0, column = 0, field = 0; i < readers_.size(); column += transforms_[i++]->indices())
    readers_[i].read(*time_, row, lead, values.indices.row(at).subspan(column),
                     transforms_[i]->is_local() ? values.local[field++].row(at) : std::span<float>());
}

HistoryStream::HistoryStream(const Frame& frame, const Task& task, size_t lookback, bool with_cycle_drift)
    : frame_(&frame),
      time_(&task.target.series.time),
      anomalies_(Past(task.target.series), frame.climate),
      predictors_(frame, task, false),
      ahead_(frame, task, true),
      sums_(frame.spans.size(), frame.places()),
      wave_sums_(with_cycle_drift ? std::tuple_size_v<YearWaves> : 0, frame.places()),
      changes_(frame.years.empty() ? History::volatility_span : 0, frame.places(), missing_value),
      history_{.recent = {lookback, frame.places()},
               .trailing = {frame.spans.size(), frame.places()},
               .baseline = std::vector<float>(frame.places()),
               .predictors = predictors_.blank(lookback)} {}

const History& HistoryStream::at(size_t row, size_t leads) {
  advance_sums(row + 1);
  advance_window(row + 1);
  if (frame_->has_baseline) std::ranges::copy(history_.trailing.row(sums_.rows() - 1), history_.baseline.begin());
  history_.last_observed = anomalies_.last_observed(row);
  history_.phases.clear();
  for (size_t lead = 0; lead <= leads; ++lead) history_.phases.push_back(time_->phase(row, lead));
  history_.year = closing_year(time_->period_after(row, 1), time_->calendar);
  history_.predictor_fields.clear();
  double unknown = 0;
  for (const PredictorReader& reader : predictors_.readers()) {
    history_.predictor_fields.push_back(reader.field());
    unknown = std::max(unknown, reader.unknown_share());
  }
  history_.ahead = ahead_.blank(leads);
  history_.staleness.clear();
  for (size_t lead = 1; lead <= leads; ++lead) {
    ahead_.read(row, lead, lead - 1, history_.ahead);
    for (const PredictorReader& reader : ahead_.readers()) unknown = std::max(unknown, reader.unknown_share());
    history_.staleness.push_back(unknown);
  }
  if (!wave_sums_.empty()) advance_cycle(row + 1);
  advance_volatility(row + 1);
  end_ = row + 1;
  return history_;
}

template <class Add>
void HistoryStream::slide(size_t span, size_t end, size_t first, size_t count, const Add& add) const {
  Matrix<float> values(1, count);
  const auto add_rows = [&](size_t from, size_t to, float sign) {
    for (size_t row = from; row < to; ++row) {
      anomalies_.read(row, first, values);
      add(row, sign, values.row(0));
    }
  };
  const size_t start = end - std::min(end, span);
  add_rows(end_ - std::min(end_, span), std::min(start, end_), -1);
  add_rows(std::max(start, end_), end, 1);
}

// Sums of floats in double precision are all but exact, so the means do not depend on where the walk began.
void HistoryStream::advance_sums(size_t end) {
  parallel_blocks(frame_->places(), 8 * location_block, [&](size_t first, size_t count) {
    for (size_t k = 0; k < sums_.rows(); ++k) {
      const std::span<double> sums = sums_.row(k).subspan(first, count);
      slide(frame_->spans[k], end, first, count, [&](size_t /*row*/, float sign, std::span<const float> values) {
        for (size_t i = 0; i < count; ++i) sums[i] += sign * values[i];
      });
      const double share = 1 / static_cast<double>(std::min(end, frame_->spans[k]));
      for (size_t i = 0; i < count; ++i) history_.trailing(k, first + i) = static_cast<float>(sums[i] * share);
    }
  });
}

void HistoryStream::advance_cycle(size_t end) {
  history_.cycle_drift = Matrix<float>(history_.phases.size(), frame_->places());
  if (!frame_->has_baseline || !frame_->climate.climatology.has_seasons()) return;
  const size_t span = frame_->baseline_span(), start = end - std::min(end, span);
  const auto count = static_cast<double>(end - start);
  while (waves_.size() < end) waves_.push_back(year_waves(time_->phase(waves_.size()), time_->steps_per_year()));
  // Short of whole years a wave has a mean, which must not turn the baseline into a cycle.
  std::array<double, std::tuple_size_v<YearWaves>> wave_totals{};
  for (size_t row = start; row < end; ++row)
    for (size_t k = 0; k < wave_totals.size(); ++k) wave_totals[k] += waves_[row][k];
  std::vector<YearWaves> ahead;
  for (const double phase : history_.phases) ahead.push_back(year_waves(phase, time_->steps_per_year()));

  parallel_blocks(frame_->places(), 8 * location_block, [&](size_t first, size_t places) {
    slide(span, end, first, places, [&](size_t row, float sign, std::span<const float> values) {
      for (size_t k = 0; k < wave_sums_.rows(); ++k) {
        const float wave = sign * waves_[row][k];
        for (size_t i = 0; i < places; ++i) wave_sums_(k, first + i) += wave * values[i];
      }
    });
    std::vector<float> amplitudes(places);
    for (size_t k = 0; k < wave_sums_.rows(); ++k) {
      for (size_t i = 0; i < places; ++i)
        amplitudes[i] =
            static_cast<float>(2 * (wave_sums_(k, first + i) - wave_totals[k] * history_.baseline[first + i]) / count);
      for (size_t lead = 0; lead < ahead.size(); ++lead)
        add_scaled(history_.cycle_drift.row(lead).subspan(first, places), ahead[lead][k], amplitudes);
    }
  });
}

void HistoryStream::advance_volatility(size_t end) {
  const size_t span = changes_.rows(), places = frame_->places();
  history_.volatility.assign(places, 1);
  if (span == 0) return;
  Matrix<float> pair(2, places);
  for (size_t row = std::max({end_, end - std::min(end, span), size_t{1}}); row < end; ++row) {
    anomalies_.read_observed(row - 1, 0, pair);
    for (size_t i = 0; i < places; ++i) changes_(row % span, i) = (pair(1, i) - pair(0, i)) * (pair(1, i) - pair(0, i));
  }
  // A change that was not observed counts as a usual one.
  const Climate& climate = frame_->climate;
  std::vector<float> usual(places), sums(places);
  for (size_t i = 0; i < places; ++i) usual[i] = 2 * climate.variance[i] * (1 - climate.persistence[i]);
  for (size_t back = span; back > 0; --back) {
    const float* change = changes_.row((end + span - back) % span).data();
    for (size_t i = 0; i < places; ++i) {
      const float seen = change[i], otherwise = usual[i];
      sums[i] += std::isnan(seen) ? otherwise : seen;
    }
  }
  for (size_t i = 0; i < places; ++i)
    if (climate.varies(i) && std::isnormal(usual[i]))
      history_.volatility[i] = sums[i] / (usual[i] * static_cast<float>(span));
}

void HistoryStream::advance_window(size_t end) {
  const size_t lookback = history_.recent.rows(), fresh = std::min(lookback, end - end_);
  shift_up(history_.recent, fresh);
  shift_up(history_.predictors.indices, fresh);
  for (Matrix<float>& field : history_.predictors.local) shift_up(field, fresh);
  for (size_t row = end - fresh; row < end; ++row) {
    const size_t step = lookback - (end - row);
    std::ranges::copy(anomalies_.row(row), history_.recent.row(step).begin());
    anomalies_.bridge_gaps(row, history_.recent.view().row_range(0, step + 1));
    predictors_.read(row, 0, step, history_.predictors);
  }
  // A trajectory's first state stands in for those before it.
  for (size_t step = lookback - std::min(lookback, end - time_->trajectory_start(end - 1)); step > 0; --step)
    std::ranges::copy(history_.recent.row(step), history_.recent.row(step - 1).begin());
}

}  // namespace eofcast
