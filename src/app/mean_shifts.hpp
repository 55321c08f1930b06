#pragma once

#include <optional>

#include "core/archive.hpp"
#include "data/time_axis.hpp"

namespace eofcast::app {

/// Some consecutive rows of a record, as departures from normal.
struct Departures {
  TimeAxis time;
  /// Time x series: the mean over all places and then, for several stations, each of them.
  Matrix<float> values;
};

/// A step in the mean of one series of `Departures`.
struct MeanShift {
  size_t series = 0, row = 0;
  /// The rows that were averaged on each side.
  size_t window = 0;
  float size = 0;
  /// The largest that the record had, or could easily have had.
  float precedent = 0;
  /// Whether it sets the new data apart from the end of the record, rather than lying within them.
  bool from_record = false;
  /// Whether it is too large and too lasting to be weather.
  bool unexplained = false;
};

/// How abruptly the mean of a record has moved, so that a change of processing can be told from weather.
class MeanShifts {
 public:
  /// The rows before a step that are needed to judge it.
  static constexpr size_t context_rows = 48;

  /// `caution` is at least 1, and widens the limits of a short record.
  static MeanShifts of(const Departures& record, double caution);
  /// Takes the steps of further rows as precedents.
  void widen(const Departures& more);
  void widen(const MeanShifts& other);

  /// The gravest step without precedent at the rows from `first` on. With `wide`, the mean over all places is of so
  /// many that a single row can show a step.
  std::optional<MeanShift> find(const Departures& data, size_t first, bool wide) const;

  Archive save() const;
  static MeanShifts load(const Archive& archive);

 private:
  void remember_end(const Departures& record);
  std::optional<MeanShift> from_record(const Departures& data, size_t series) const;

  /// Window x series; NaN where the record is too short to say.
  Matrix<float> precedent_, limit_;
  /// The last rows of the record, and when the last of them ended.
  Matrix<float> last_rows_;
  Instant end_ = 0;
};

}  // namespace eofcast::app
