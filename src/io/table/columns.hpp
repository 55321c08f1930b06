#pragma once

#include "io/table/frame.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {

/// What the columns of a frame hold.
struct Columns {
  /// `other` for values, and `flag` for whatever is left out. No part of a time occurs twice.
  std::vector<Role> roles;
  /// What kind of year the column of years gives.
  Role year_naming = Role::year;
  /// Of dates that are numbers: "days since 1899-12-30".
  std::string time_units;
  /// In the long layout, those that together name a row's station.
  std::vector<size_t> labels;
  /// Whether a column was known by its cells alone.
  bool guessed = false;

  /// The first with a role, or `none`.
  size_t find(Role role) const;
  bool has(Role role) const { return find(role) != none; }
  /// Those with a role from `first` to `last`.
  std::vector<size_t> all(Role first, Role last) const;
  std::vector<size_t> of_time() const { return all(Role::date, Role::second); }
  /// The entries of `time_columns` that give the time so.
  std::vector<std::string> time_keys(const Frame& frame) const;
};

// The steps from a frame to its values, in order.

Columns find_time_columns(const Frame& frame);
/// Where months, seasons or days head the columns, gives each value a row of its own.
void unfold_parts(Frame& frame, Columns& columns, const Source& source);
/// Gives the other columns their roles, and notes those left out. One that `variable` names holds values in any case.
void find_value_columns(Frame& frame, Columns& columns, const Source& source);
/// The date of each row. Sets `order` if that of day and month had to be settled.
std::vector<WrittenDate> read_dates(Frame& frame, const Columns& columns, const Source& source, std::string& order);
/// Where a table's years need not start in January, moves each month or season to its calendar year. Throws `DataError`
/// if the table does not say which year that is.
void settle_years(Frame& frame, const Columns& columns, std::vector<WrittenDate>& dates);

}  // namespace eofcast::io
