#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/part.hpp"
#include "io/table/dekads.hpp"
#include "io/table/month_names.hpp"
#include "io/table/numbers.hpp"
#include "io/table/table_time.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

[[noreturn]] void refuse(const Frame& frame, const Row& row, size_t column, std::string_view expected) {
  throw DataError("{}, line {}: expected {}, found '{}'", frame.path, row.line, expected, excerpt(row.at(column)));
}

int count_in(const Frame& frame, const Row& row, size_t column, int least, int most, std::string_view expected) {
  const double number = to_number(row.at(column)).value_or(-1);
  if (number < least || number > most || number != std::floor(number)) refuse(frame, row, column, expected);
  return static_cast<int>(number);
}

WrittenDate from_parts(const Frame& frame, const Row& row, const TimeColumns& columns, Calendar calendar) {
  const size_t year_column = columns.find(Heading::year);
  const int year = count_in(frame, row, year_column, 0, 9999, "a year");
  if (const size_t column = columns.find(Heading::season); column != none) {
    const auto season = parse_season(row.at(column));
    if (!season) refuse(frame, row, column, "a season such as DJF");
    return season_of_year(*season, year);
  }
  if (columns.has_days_down())
    return {{year, 1, count_in(frame, row, columns.part_of_month(), 1, 31, "a day of the month")}};
  WrittenDate written{{year}, 12};
  if (const size_t column = columns.find(Heading::month); column != none) {
    const auto named = month_named(row.at(column));
    written = {{year, named ? *named : count_in(frame, row, column, 1, 12, "a month")}, 1};
    if (const size_t day = columns.find(Heading::day); day != none)
      written = {{year, written.date.month, count_in(frame, row, day, 1, 31, "a day of the month")}};
  }
  if (const size_t column = columns.find(Heading::day_of_year); column != none && written.months > 0) {
    const int day = count_in(frame, row, column, 1, 366, "a day of the year");
    written = {to_date(to_instant({year}, calendar) + (day - 1) * seconds_per_day, calendar)};
  }
  return written;
}

void add_clock(const Frame& frame, const Row& row, const TimeColumns& columns, WrittenDate& written) {
  if (const size_t column = columns.find(Heading::hour); column != none) {
    const auto clock = parse_clock(row.at(column));
    written.date.second = clock ? clock->second : 3600 * count_in(frame, row, column, 0, 24, "a time of day");
    written.zone = clock ? clock->zone : 0;
  }
  if (const size_t column = columns.find(Heading::minute); column != none)
    written.date.second += 60 * count_in(frame, row, column, 0, 59, "a minute");
  if (const size_t column = columns.find(Heading::second); column != none)
    written.date.second += count_in(frame, row, column, 0, 59, "a second");
}

/// Decimal years and a spreadsheet's day numbers; nothing if the column holds dates of another kind.
std::vector<WrittenDate> from_numbers(const Frame& frame, Calendar calendar, std::vector<std::string>& notes) {
  std::vector<double> numbers;
  for (const Row& row : frame.rows) {
    const auto number = parse_either(row.at(frame.anchor));
    if (!number || *number < 1000 || *number >= 100000) return {};
    numbers.push_back(*number);
  }
  std::vector<WrittenDate> dates;
  const auto year_dot_month = [](double number) {
    const double month = (number - std::floor(number)) * 100;
    return month > 0.9 && month < 12.1 && std::abs(std::remainder(month, 1)) < 1e-6;
  };
  if (std::ranges::max(numbers) < 3000) {
    const bool monthly = std::ranges::all_of(numbers, marks_a_month),
               dotted = std::ranges::all_of(numbers, year_dot_month);
    for (const double year : numbers) {
      const Date spelt{static_cast<int>(year), static_cast<int>(std::lround((year - std::floor(year)) * 100))};
      dates.push_back(dotted ? WrittenDate{spelt, 1}
                             : WrittenDate{to_date(decimal_year(year, monthly, calendar), calendar)});
    }
  } else if (plain_name(frame.names[frame.anchor]).starts_with("dat")) {
    const Instant origin = to_instant({1899, 12, 30}, Calendar::standard);
    for (const double day : numbers)
      dates.push_back({to_date(origin + std::llround(day * 1440) * 60, Calendar::standard)});
    notes.push_back(fmt::format("The dates of {} are read as a spreadsheet's day numbers, so that {} is {}.",
                                frame.path, numbers[0], format_instant(to_instant(dates[0].date, calendar), calendar)));
  }
  return dates;
}

/// With no day above 12, only the first of each month over more than a year speaks for one order.
std::optional<bool> month_first_by_rhythm(const std::vector<WrittenDate>& dates) {
  if (dates.size() <= 12 || dates.front().date.year == dates.back().date.year) return std::nullopt;
  const auto constant = [&](int Date::*field) {
    return std::ranges::all_of(dates,
                               [&](const WrittenDate& written) { return written.date.*field == dates[0].date.*field; });
  };
  if (constant(&Date::day) == constant(&Date::month)) return std::nullopt;
  return constant(&Date::month);
}

std::string settle_order(const Frame& frame, const std::string& asked, std::vector<WrittenDate>& dates,
                         std::vector<std::string>& notes) {
  size_t day_first = none, month_first = none, doubtful = none;
  for (size_t i = dates.size(); i-- > 0;) {
    if (!dates[i].order_open) continue;
    if (dates[i].date.day > 12) day_first = i;
    if (dates[i].date.month > 12) month_first = i;
    if (dates[i].date.day != dates[i].date.month) doubtful = i;
  }
  if (doubtful == none) return "";
  const auto shown = [&](size_t i) {
    return fmt::format("'{}' on line {}", frame.rows[i].at(frame.anchor), frame.rows[i].line);
  };
  bool swap = asked.empty() ? month_first != none : asked == "mdy";
  if (asked.empty() && day_first != none && month_first != none)
    throw DataError("{}: {} has the day first and {} the month; write the dates as 2009-12-31", frame.path,
                    shown(day_first), shown(month_first));
  if (asked.empty() && day_first == none && month_first == none) {
    const auto by_rhythm = month_first_by_rhythm(dates);
    if (!by_rhythm)
      throw DataError("{}: day and month are ambiguous in {}; set `date_order` to \"dmy\" or \"mdy\"", frame.path,
                      shown(doubtful));
    swap = *by_rhythm;
    notes.push_back(
        fmt::format("Day and month are ambiguous in {} of {}. The {} is read first, which makes the record "
                    "monthly; `date_order` overrides that.",
                    shown(doubtful), frame.path, swap ? "month" : "day"));
  }
  for (WrittenDate& written : dates)
    if (swap && written.order_open) std::swap(written.date.day, written.date.month);
  return swap ? "mdy" : "dmy";
}

}  // namespace

std::vector<WrittenDate> read_dates(const Frame& frame, const TimeColumns& columns, const Source& source,
                                    std::string& order, std::vector<std::string>& notes) {
  const Calendar calendar = source.stated_calendar().value_or(Calendar::standard);
  const bool in_parts = columns.find(Heading::year) != none;
  std::vector<WrittenDate> dates = in_parts ? std::vector<WrittenDate>{} : from_numbers(frame, calendar, notes);
  if (!in_parts && dates.empty()) dates = from_seven_digits(frame, calendar);
  for (size_t i = dates.size(); i < frame.rows.size(); ++i) {
    const Row& row = frame.rows[i];
    const auto written = in_parts ? from_parts(frame, row, columns, calendar) : parse_date(row.at(frame.anchor));
    if (!written)
      refuse(frame, row, frame.anchor,
             "a date such as 2009-12-31 (a spreadsheet's day numbers need the heading 'date')");
    // Years from 1 are a model's; from 50 they have lost their century.
    if (written->short_year || (i == 0 && in_parts && written->date.year > 1 && written->date.year < 100))
      refuse(frame, row, frame.anchor, "a year of four digits, since two leave the century ambiguous");
    dates.push_back(*written);
  }
  add_dekads(frame, columns, dates);
  for (size_t i = 0; i < dates.size(); ++i) add_clock(frame, frame.rows[i], columns, dates[i]);
  order = settle_order(frame, source.date_order, dates, notes);
  // Days that start at local midnight keep their local date.
  if (std::ranges::all_of(dates,
                          [&](const WrittenDate& written) { return written.date.second == dates[0].date.second; }))
    for (WrittenDate& written : dates) written.zone = 0;
  return dates;
}

}  // namespace eofcast::io
