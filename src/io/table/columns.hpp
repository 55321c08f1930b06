#pragma once

#include "io/table/frame.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {

/// What the columns of a frame hold.
struct Columns {
  /// `other` for values, and `flag` for whatever is left out. No part of a time occurs twice.
  std::vector<ColumnRole> roles;
  /// What kind of year the column of years gives.
  ColumnRole year_naming = ColumnRole::year;
  /// Of dates that are numbers: "days since 1899-12-30".
  std::string time_units;
  /// In the long layout, those that together name a row's station.
  std::vector<size_t> labels;
  /// Whether a column was known by its cells alone.
  bool guessed = false;

  /// The first with a role, or `none`.
  size_t find(ColumnRole role) const;
  bool has(ColumnRole role) const { return find(role) != none; }
  /// Those with a role from `first` to `last`.
  std::vector<size_t> all(ColumnRole first, ColumnRole last) const;
  std::vector<size_t> of_time() const { return all(ColumnRole::date, ColumnRole::second); }
  /// The entries of `time_columns` that give the time so.
  std::vector<std::string> time_keys(const TableBody& frame) const;
};

// The steps from a frame to its values, in order.

Columns find_time_columns(const TableBody& frame);
/// Where months, seasons or days head the columns, gives each value a row of its own.
void unfold_parts(TableBody& frame, Columns& columns, const Source& source);
/// Gives the other columns their roles, and notes those left out. One that `variable` names holds values in any case.
void find_value_columns(TableBody& frame, Columns& columns, const Source& source);
/// The date of each row. Sets `order` if that of day and month had to be settled.
std::vector<WrittenDate> read_dates(TableBody& frame, const Columns& columns, const Source& source, std::string& order);
/// Where a table's years need not start in January, moves each month or season to its calendar year. Throws `DataError`
/// if the table does not say which year that is.
void settle_years(TableBody& frame, const Columns& columns, std::vector<WrittenDate>& dates);

}  // namespace eofcast::io
