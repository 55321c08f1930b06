#include "data/calendar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/text.hpp"

namespace eofcast {
namespace {

constexpr std::array<std::pair<std::string_view, Calendar>, 12> calendar_names{{
    {"standard", Calendar::standard},
    {"proleptic_gregorian", Calendar::proleptic_gregorian},
    {"julian", Calendar::julian},
    {"noleap", Calendar::noleap},
    {"all_leap", Calendar::all_leap},
    {"360_day", Calendar::day360},
    {"gregorian", Calendar::standard},
    {"365_day", Calendar::noleap},
    {"no_leap", Calendar::noleap},
    {"366_day", Calendar::all_leap},
    {"360", Calendar::day360},
    {"365", Calendar::noleap},
}};

constexpr std::string_view step_word = "step ";

Instant floor_divide(Instant value, Instant by) { return value / by - (value % by < 0 ? 1 : 0); }

bool before_reform(const Date& date) { return std::tuple(date.year, date.month, date.day) < std::tuple(1582, 10, 15); }

/// Days from 1 January of year 0, in a calendar with one rule for all time.
Instant day_number(const Date& date, Calendar calendar) {
  const Instant year = date.year;
  Instant days = year * static_cast<Instant>(days_in_year(calendar)) + date.day - 1;
  if (calendar == Calendar::julian || calendar == Calendar::proleptic_gregorian) days += floor_divide(year + 3, 4);
  if (calendar == Calendar::proleptic_gregorian) days += floor_divide(year + 399, 400) - floor_divide(year + 99, 100);
  for (int month = 1; month < date.month; ++month) days += days_in_month(date.year, month, calendar);
  return days;
}

Instant days_since_epoch(const Date& date, Calendar calendar) {
  if (calendar != Calendar::standard) return day_number(date, calendar) - day_number({}, calendar);
  // The Julian 1 January 1970 is the Gregorian 14th.
  if (before_reform(date)) return days_since_epoch(date, Calendar::julian) + 13;
  return days_since_epoch(date, Calendar::proleptic_gregorian);
}

/// Takes up to `most` digits off the front of a text.
std::optional<int> take_number(std::string_view& text, size_t least, size_t most) {
  size_t digits = 0;
  int value = 0;
  for (; digits < std::min(most, text.size()) && text[digits] >= '0' && text[digits] <= '9'; ++digits)
    value = value * 10 + (text[digits] - '0');
  text.remove_prefix(digits);
  return digits >= least ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Calendar> parse_calendar(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const auto& [known, calendar] : calendar_names) {
    if (known == lower) return calendar;
  }
  return std::nullopt;
}

std::string calendar_name(Calendar calendar) {
  if (calendar == Calendar::none) return "none";
  return std::string(calendar_names[static_cast<size_t>(calendar)].first);
}

int days_in_month(int year, int month, Calendar calendar) {
  if (calendar == Calendar::day360) return 30;
  if (month != 2) return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
  if (calendar == Calendar::noleap || calendar == Calendar::none) return 28;
  if (calendar == Calendar::all_leap) return 29;
  const bool julian = calendar == Calendar::julian || (calendar == Calendar::standard && year <= 1582);
  return year % 4 == 0 && (julian || year % 100 != 0 || year % 400 == 0) ? 29 : 28;
}

double days_in_year(Calendar calendar) {
  switch (calendar) {
    case Calendar::julian:
      return 365.25;
    case Calendar::noleap:
    case Calendar::none:
      return 365;
    case Calendar::all_leap:
      return 366;
    case Calendar::day360:
      return 360;
    default:
      return 365.2425;
  }
}

bool is_valid(const Date& date, Calendar calendar) {
  if (date.month < 1 || date.month > 12 || date.second < 0 || date.second >= seconds_per_day) return false;
  if (calendar == Calendar::standard && date.year == 1582 && date.month == 10 && date.day > 4 && date.day < 15)
    return false;
  return date.day >= 1 && date.day <= days_in_month(date.year, date.month, calendar);
}

Instant to_instant(const Date& date, Calendar calendar) {
  return days_since_epoch(date, calendar) * seconds_per_day + date.second;
}

Date to_date(Instant instant, Calendar calendar) {
  const Instant days = floor_divide(instant, seconds_per_day);
  if (calendar == Calendar::standard) {
    if (days >= days_since_epoch({1582, 10, 15}, calendar)) return to_date(instant, Calendar::proleptic_gregorian);
    return to_date(instant - 13 * seconds_per_day, Calendar::julian);
  }
  Date date{.year = 1971 + static_cast<int>(std::floor(static_cast<double>(days) / days_in_year(calendar)))};
  while (days_since_epoch(date, calendar) > days) --date.year;
  Instant left = days - days_since_epoch(date, calendar);
  while (left >= days_in_month(date.year, date.month, calendar))
    left -= days_in_month(date.year, date.month++, calendar);
  date.day = static_cast<int>(left) + 1;
  date.second = static_cast<int>(instant - days * seconds_per_day);
  return date;
}

Instant add_months(Instant instant, int months, Calendar calendar) {
  Date date = to_date(instant, calendar);
  const Instant count = Instant{date.year} * 12 + date.month - 1 + months;
  date.year = static_cast<int>(floor_divide(count, 12));
  date.month = static_cast<int>(count - Instant{date.year} * 12) + 1;
  date.day = std::min(date.day, days_in_month(date.year, date.month, calendar));
  return to_instant(date, calendar);
}

Instant convert_calendar(Instant instant, Calendar from, Calendar to) {
  if (from == to) return instant;
  Date date = to_date(instant, from);
  date.day = std::min(date.day, days_in_month(date.year, date.month, to));
  return to_instant(date, to);
}

std::string format_instant(Instant instant, Calendar calendar) {
  if (calendar == Calendar::none) return fmt::format("{}{}", step_word, instant);
  const Date date = to_date(instant, calendar);
  std::string text = fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
  if (date.second != 0)
    text += fmt::format("T{:02}:{:02}:{:02}", date.second / 3600, date.second / 60 % 60, date.second % 60);
  return text;
}

std::optional<Period> parse_period(std::string_view text, Calendar calendar) {
  if (calendar == Calendar::none) {
    if (text.starts_with(step_word)) text.remove_prefix(step_word.size());
    const auto step = take_number(text, 1, 9);
    return step && text.empty() ? std::optional(Period{*step, *step + 1}) : std::nullopt;
  }
  constexpr std::array<std::string_view, 6> separators{"", "-", "-", "T ", ":", ":"};
  std::array<int, 6> fields{0, 1, 1, 0, 0, 0};
  size_t given = 0;
  for (; given < fields.size() && !text.empty(); ++given) {
    if (given > 0) {
      if (separators[given].find(text.front()) == std::string_view::npos) return std::nullopt;
      text.remove_prefix(1);
    }
    const auto number = take_number(text, 1, given == 0 ? 4 : 2);
    if (!number) return std::nullopt;
    fields[given] = *number;
  }
  const Date date{fields[0], fields[1], fields[2], fields[3] * 3600 + fields[4] * 60 + fields[5]};
  if (given == 0 || !text.empty() || fields[4] > 59 || fields[5] > 59 || !is_valid(date, calendar)) return std::nullopt;
  const Instant start = to_instant(date, calendar);
  if (given <= 2) return Period{start, add_months(start, given == 1 ? 12 : 1, calendar)};
  constexpr std::array<Instant, 4> lengths{seconds_per_day, 3600, 60, 1};
  return Period{start, start + lengths[given - 3]};
}

}  // namespace eofcast
