#include "app/mean_shifts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace eofcast::app {
namespace {

/// The rows averaged on each side of a step. Over more, or over more than a year, a trend would pass for one.
constexpr std::array<size_t, 3> windows = {1, 3, 12};
/// A record this many windows long shows how its mean moves.
constexpr size_t enough_windows = 10;
/// The largest of some thousand normal values, in standard deviations. A calm record has only been lucky.
constexpr float expected_extreme = 3.5F;
/// A step is named at the first multiple of its precedent, and refused at the second. Records fall by less.
constexpr float named_multiple = 1.25F, refused_multiple = 2;
/// Weather that grows livelier does so over many rows, while a change of processing stands alone among these.
constexpr size_t calm_rows = MeanShifts::context_rows - 2 * windows.back();

/// Of one series, over some rows. NaN unless most of them have a value.
float mean_of(const Matrix<float>& values, size_t series, size_t first, size_t rows) {
  float sum = 0;
  size_t count = 0;
  for (size_t row = first; row < first + rows; ++row) {
    if (std::isnan(values(row, series))) continue;
    sum += values(row, series);
    ++count;
  }
  return 2 * count > rows ? sum / static_cast<float>(count) : missing_value;
}

/// For each row, the mean of the window that it starts less that of the window before; NaN if there is none.
std::vector<float> steps_of(const Departures& data, size_t series, size_t window) {
  const size_t rows = data.values.rows();
  std::vector<float> means(rows, missing_value), steps(rows, missing_value);
  if (window > 1 && static_cast<double>(window) > data.time.steps_per_year()) return steps;
  for (size_t row = 0; row + window <= rows; ++row) means[row] = mean_of(data.values, series, row, window);
  for (size_t row = window; row < rows; ++row) steps[row] = means[row] - means[row - window];
  return steps;
}

float largest_of(std::span<const float> steps) {
  float largest = 0;
  for (const float step : steps) largest = std::abs(step) > largest ? std::abs(step) : largest;
  return largest;
}

/// Whether every row of the window has made half of the step, which a spike has not.
bool lasts(const Matrix<float>& values, const MeanShift& shift) {
  const float before = mean_of(values, shift.series, shift.row, shift.window) - shift.size;
  for (size_t row = shift.row; row < shift.row + shift.window; ++row)
    if ((values(row, shift.series) - before) / shift.size < 0.5F) return false;
  return true;
}

/// Whether half of the step still shows over many rows, or over all that there are since. An old storm is no news.
bool stands(const Matrix<float>& values, const MeanShift& shift) {
  const size_t before = std::min(shift.row, MeanShifts::context_rows);
  const size_t after = std::min(values.rows() - shift.row, MeanShifts::context_rows);
  const float size =
      mean_of(values, shift.series, shift.row, after) - mean_of(values, shift.series, shift.row - before, before);
  return !(size / shift.size < 0.5F);
}

/// Leaves a NaN as it is.
void raise(float& value, float to) { value = to > value ? to : value; }

}  // namespace

MeanShifts MeanShifts::of(const Departures& record, double caution) {
  MeanShifts shifts;
  shifts.precedent_ = shifts.limit_ = Matrix<float>(windows.size(), record.values.columns(), missing_value);
  for (size_t series = 0; series < record.values.columns(); ++series)
    for (size_t w = 0; w < windows.size(); ++w) {
      std::vector<float> steps = steps_of(record, series, windows[w]);
      std::erase_if(steps, [](float step) { return std::isnan(step); });
      double squares = 0;
      for (const double step : steps) squares += step * step;
      if (steps.size() < enough_windows * windows[w] || squares == 0) continue;
      const auto normal_extreme =
          expected_extreme * static_cast<float>(std::sqrt(squares / static_cast<double>(steps.size())));
      const float precedent = shifts.precedent_(w, series) = std::max(largest_of(steps), normal_extreme);
      // Floods and storms outdo a normal distribution, and can outdo their own record by as much again.
      shifts.limit_(w, series) =
          refused_multiple * precedent * (precedent / normal_extreme) * static_cast<float>(caution);
    }
  shifts.remember_end(record);
  return shifts;
}

void MeanShifts::remember_end(const Departures& record) {
  const size_t rows = record.values.rows(), kept = std::min(rows, windows.back());
  last_rows_ = Matrix<float>::copy_of(record.values.view().row_range(rows - kept, kept));
  end_ = record.time.periods.back().end;
}

void MeanShifts::widen(const Departures& more) {
  for (size_t series = 0; series < precedent_.columns(); ++series)
    for (size_t w = 0; w < windows.size(); ++w) {
      const float largest = largest_of(steps_of(more, series, windows[w]));
      raise(precedent_(w, series), largest);
      raise(limit_(w, series), refused_multiple * largest);
    }
  remember_end(more);
}

void MeanShifts::widen(const MeanShifts& other) {
  if (other.precedent_.columns() != precedent_.columns()) return;
  for (size_t i = 0; i < precedent_.flat().size(); ++i) {
    raise(precedent_.flat()[i], other.precedent_.flat()[i]);
    raise(limit_.flat()[i], refused_multiple * other.precedent_.flat()[i]);
  }
}

/// An archive that was reprocessed whole has no step within it. It is set against the same rows of the record or, if
/// it starts later, against the nearest.
std::optional<MeanShift> MeanShifts::from_record(const Departures& data, size_t series) const {
  size_t w = windows.size() - 1;
  while (w > 0 && std::isnan(precedent_(w, series))) --w;
  const size_t window = windows[w], seen = data.time.rows_known_at(end_);
  if (data.time.periods.back().end < end_ || std::min(data.values.rows(), last_rows_.rows()) < window) return {};
  const size_t row = std::max(seen, window) - window;
  const float size =
      mean_of(data.values, series, row, window) - mean_of(last_rows_, series, last_rows_.rows() - window, window);
  if (!(std::abs(size) > named_multiple * precedent_(w, series))) return {};
  // Across a longer gap, the climate may have drifted.
  const Period first = data.time.periods.front();
  const bool adjoins = first.start - end_ < first.end - first.start;
  return MeanShift{
      series, row, window, size, precedent_(w, series), true, adjoins && std::abs(size) > limit_(w, series)};
}

std::optional<MeanShift> MeanShifts::find(const Departures& data, size_t first, bool wide) const {
  std::optional<MeanShift> gravest;
  const auto gravity = [](const MeanShift& of) { return std::pair(of.unexplained, std::abs(of.size) / of.precedent); };
  const auto consider = [&](const std::optional<MeanShift>& shift) {
    if (shift && (!gravest || gravity(*shift) > gravity(*gravest))) gravest = shift;
  };
  for (size_t series = 0; series < precedent_.columns(); ++series) {
    consider(from_record(data, series));
    for (size_t w = 0; w < windows.size(); ++w) {
      const size_t window = windows[w];
      const std::vector<float> steps = steps_of(data, series, window);
      for (size_t row = first; row < steps.size(); ++row) {
        if (!(std::abs(steps[row]) > named_multiple * precedent_(w, series))) continue;
        MeanShift shift{series, row, window, steps[row], precedent_(w, series)};
        const size_t calm_end = row + 1 - window;
        const float lately = largest_of(std::span(steps).first(calm_end).last(std::min(calm_end, calm_rows)));
        const float excess = std::abs(shift.size) / std::max(limit_(w, series), refused_multiple * lately);
        // A single row may be a surge or a storm, unless it is far beyond even the limit, and over many places.
        shift.unexplained =
            window > 1 ? excess > 1 && lasts(data.values, shift) : excess > refused_multiple && wide && series == 0;
        if (shift.unexplained || stands(data.values, shift)) consider(shift);
      }
    }
  }
  return gravest;
}

Archive MeanShifts::save() const {
  Archive archive;
  archive.put("precedent", precedent_);
  archive.put("limit", limit_);
  archive.put("last_rows", last_rows_);
  archive.put("end", end_);
  return archive;
}

MeanShifts MeanShifts::load(const Archive& archive) {
  MeanShifts shifts;
  shifts.precedent_ = archive.get<Matrix<float>>("precedent");
  shifts.limit_ = archive.get<Matrix<float>>("limit");
  shifts.last_rows_ = archive.get<Matrix<float>>("last_rows");
  shifts.end_ = archive.get<Instant>("end");
  return shifts;
}

}  // namespace eofcast::app
