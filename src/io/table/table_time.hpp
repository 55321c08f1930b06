#pragma once

#include <optional>
#include <vector>

#include "io/source.hpp"
#include "io/table/frame.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {

/// How the columns of a table give its times.
struct TimeColumns {
  /// What each column holds; `other` for those with no part in the time.
  std::vector<Heading> roles;
  /// In a layout of a row a year or a row a month, each column of values stands for a season, a month or a day.
  struct Across {
    size_t column = 0;
    Season season;
    int day = 0;
    /// From the row's year to the calendar year in which the season starts.
    int years_on = 0;
  };
  std::vector<Across> across;

  size_t find(Heading role) const;
  /// The column of days, or else of dekads or pentads.
  size_t part_of_month() const;
  /// Whether a row holds one day, dekad or pentad of every month.
  bool has_days_down() const;
};

TimeColumns find_time_columns(const Frame& frame);

/// The date of each row, with the order of day and month settled. Adds to `notes` what it assumes.
std::vector<WrittenDate> read_dates(const Frame& frame, const TimeColumns& columns, const Source& source,
                                    std::string& order, std::vector<std::string>& notes);

}  // namespace eofcast::io
