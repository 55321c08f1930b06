#pragma once

#include <string>
#include <vector>

#include "core/archive.hpp"
#include "data/calendar.hpp"

namespace eofcast {

/// The distance between rows: whole months or else seconds. Both are zero for a record of one row.
struct Step {
  int months = 0;
  Instant seconds = 0;
  /// Dekads and pentads start afresh each month, whose last one takes the days that are left over.
  bool within_months = false;
  bool operator==(const Step&) const = default;
};

inline constexpr Step dekad{.seconds = 10 * seconds_per_day, .within_months = true};
inline constexpr Step pentad{.seconds = 5 * seconds_per_day, .within_months = true};

/// For a step within months: the number of the one that holds an instant, counted from year 0, and the reverse.
std::int64_t month_part_at(Instant instant, Step step, Calendar calendar);
Period month_part(std::int64_t number, Step step, Calendar calendar);

/// "month", "dekad", "7 days", "6 hours", "year".
std::string describe(Step step);

/// The rows of a record. They are one step apart: a gap in the source is a row of missing values.
struct TimeAxis {
  Calendar calendar = Calendar::standard;
  Step step;
  /// As the source gives them.
  std::vector<Instant> stamps;
  /// What each row averages over; the row is known at the period's end, whatever its stamp. Periods may overlap
  /// (running seasons) or leave holes (one season a year).
  std::vector<Period> periods;
  /// Snapshots only: the stamps at which another trajectory begins, ascending.
  std::vector<Instant> restarts = {};

  /// `count` rows from `first`, each stamped at the start of a period of one step.
  static TimeAxis regular(Date first, Step step, size_t count, Calendar calendar = Calendar::standard);

  /// Snapshots: trajectories of these lengths, one after another. The last begins at step `first`.
  static TimeAxis of_trajectories(const std::vector<size_t>& lengths, Instant first = 0);

  size_t size() const { return stamps.size(); }
  bool dated() const { return calendar != Calendar::none; }
  /// The first row of the trajectory that holds a row, and the row after its last. A dated record is one trajectory.
  size_t trajectory_start(size_t row) const;
  size_t trajectory_end(size_t row) const;
  double steps_per_year() const;
  /// The stamp and period `lead` steps after a row, worked out from that row alone.
  Instant stamp_after(size_t row, size_t lead) const;
  Period period_after(size_t row, size_t lead) const;
  /// Where in the year, in [0, 1), the middle of that period falls. With monthly steps, months count as equal.
  double phase(size_t row, size_t lead = 0) const;
  /// How many rows are stamped before an instant.
  size_t rows_before(Instant instant) const;
  /// How many rows are known at an instant.
  size_t rows_known_at(Instant instant) const;
  /// The same, had the record gone on. Rows overdue by more than `most_overdue` are all alike, and are not counted.
  size_t rows_due_at(Instant instant) const;
  static constexpr size_t most_overdue = 31;
  std::string label(size_t row) const { return format_instant(stamps[row], calendar); }
  TimeAxis slice(size_t first, size_t count) const;

  Archive save() const;
  static TimeAxis load(const Archive& archive);
};

}  // namespace eofcast
