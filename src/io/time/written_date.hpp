#pragma once

#include <optional>
#include <string_view>

#include "data/calendar.hpp"
#include "data/task.hpp"

namespace eofcast::io {

/// A date as someone wrote it, not yet checked against a calendar.
struct WrittenDate {
  Date date;
  /// For a year, season or month, which starts at `date`: how many months it covers. Otherwise 0.
  int months = 0;
  /// Seconds ahead of UTC.
  int zone = 0;
  /// As in 01/02/2024, which is read with the day first; the two may have to be swapped.
  bool order_open = false;
  /// As in 31/01/24.
  bool short_year = false;
};

/// Reads ISO dates and the other spellings of docs/data.md.
std::optional<WrittenDate> parse_date(std::string_view text);

struct Clock {
  int second = 0, zone = 0;
};

/// Reads "06:30", "6:30:15.5 PM", "06:30Z" and "06:30 +01:00".
std::optional<Clock> parse_clock(std::string_view text);

/// 1 to 12, for an English name or its first three letters or more.
std::optional<int> month_number(std::string_view word);

/// A season of a year. As in NOAA's tables, the year is that of the middle month: DJF 1950 starts in 1949.
WrittenDate season_of_year(Season season, int year);

/// A stamp and what it covers; `bounds` has no length if the text does not say.
struct Moment {
  Instant stamp = 0;
  Period bounds;
};

/// Nothing if the calendar lacks the date. A season is stamped at the start of its middle month.
std::optional<Moment> to_moment(const WrittenDate& written, Calendar calendar);

/// A year with a fraction, such as 1950.042. `monthly` takes it for the start of the month in which it lies.
Instant decimal_year(double year, bool monthly, Calendar calendar);
/// Whether a decimal year lies at the start or in the middle of a month.
bool marks_a_month(double year);

}  // namespace eofcast::io
