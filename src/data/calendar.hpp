#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace eofcast {

/// The CF calendars. `standard` is Julian until 4 October 1582 and Gregorian from the next day, 15 October.
/// `none` is for snapshots, whose instants are step numbers. They count as seconds, so that no day or year shows in
/// them.
enum class Calendar { standard, proleptic_gregorian, julian, noleap, all_leap, day360, none };

/// Seconds since 1970-01-01 00:00 of a calendar.
using Instant = std::int64_t;
inline constexpr Instant seconds_per_day = 86400;

struct Date {
  int year = 1970;
  int month = 1;
  int day = 1;
  int second = 0;  ///< of the day
  bool operator==(const Date&) const = default;
};

/// From `start` up to, and not including, `end`.
struct Period {
  Instant start = 0;
  Instant end = 0;
  Instant middle() const { return start + (end - start) / 2; }
  bool operator==(const Period&) const = default;
};

/// Knows the CF names and their aliases, in any case.
std::optional<Calendar> parse_calendar(std::string_view name);
std::string calendar_name(Calendar calendar);

int days_in_month(int year, int month, Calendar calendar);
double days_in_year(Calendar calendar);  ///< on average
bool is_valid(const Date& date, Calendar calendar);
Instant to_instant(const Date& date, Calendar calendar);
Date to_date(Instant instant, Calendar calendar);

/// The same day and time in another month, or that month's last day if it is shorter.
Instant add_months(Instant instant, int months, Calendar calendar);

/// The same date and time in another calendar, or the last day of that month if it is shorter there.
Instant convert_calendar(Instant instant, Calendar from, Calendar to);

/// "1999-12-31", followed by "T06:00:00" unless it is midnight. Without a calendar, "step 12".
std::string format_instant(Instant instant, Calendar calendar);

/// The whole period that "1990", "1999-12", "2009-12-31" or "2009-12-31T06:00[:00]" covers. Without a calendar, that of
/// "12" or "step 12".
std::optional<Period> parse_period(std::string_view text, Calendar calendar);

}  // namespace eofcast
