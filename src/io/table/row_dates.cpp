#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/table/columns.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"
#include "io/time/time_units.hpp"

namespace eofcast::io {
namespace {

using Dates = std::vector<WrittenDate>;
constexpr int dekads_a_month = 3, pentads_a_month = 6, pentads_a_year = 73;

int count_in(const TableBody& frame, const Row& row, size_t column, int least, int most, std::string_view expected) {
  const double number = to_number(row.at(column)).value_or(-1);
  if (number < least || number > most || number != std::floor(number)) frame.refuse(row, column, expected);
  return static_cast<int>(number);
}

/// The start of a month's dekad or pentad, counted from 1 and on into later months.
Date part_of_month(int year, int month, int part, int parts) {
  return {year, month + (part - 1) / parts, 1 + (part - 1) % parts * (30 / parts)};
}

Date day_of_year(int year, int day, Calendar calendar) {
  return to_date(to_instant({year}, calendar) + (day - 1) * seconds_per_day, calendar);
}

Dates from_parts(const TableBody& frame, const Columns& columns, Calendar calendar) {
  const size_t month = columns.find(ColumnRole::month), day = columns.find(ColumnRole::day),
               season = columns.find(ColumnRole::season), ordinal = columns.find(ColumnRole::day_of_year);
  const auto names = months_among(frame.distinct(month));
  Dates dates;
  for (const Row& row : frame.rows) {
    const int year = count_in(frame, row, frame.anchor, 0, 9999, "a year");
    // Years from 1 are a model's; from 50 they have lost their century.
    WrittenDate written{.date = {year}, .months = 12, .short_year = dates.empty() && year > 1 && year < 100};
    if (season != none) {
      const auto months = parse_season(row.at(season));
      if (!months) frame.refuse(row, season, "a season such as DJF");
      written = season_of_year(*months, year);
    } else if (month != none && (day != none || ordinal == none)) {
      const auto name = names.find(std::string(row.at(month)));
      written.date.month = name != names.end() ? name->second : count_in(frame, row, month, 1, 12, "a month");
      written.date.day = day == none ? 1 : count_in(frame, row, day, 1, 31, "a day of the month");
      written.months = day == none;
    } else if (ordinal != none) {
      written.date = day_of_year(year, count_in(frame, row, ordinal, 1, 366, "a day of the year"), calendar);
      written.months = 0;
    }
    dates.push_back(written);
  }
  return dates;
}

/// Moves each date to the first day of its row's dekad or pentad, which may be numbered within the month or the year.
void add_dekads(const TableBody& frame, const Columns& columns, Dates& dates) {
  const size_t column = std::min(columns.find(ColumnRole::dekad), columns.find(ColumnRole::pentad));
  if (column == none || dates[0].months == 0) return;
  const bool dekads = columns.roles[column] == ColumnRole::dekad, monthly = columns.has(ColumnRole::month);
  const int parts = dekads ? dekads_a_month : pentads_a_month;
  std::vector<int> numbers;
  for (const Row& row : frame.rows)
    numbers.push_back(count_in(frame, row, column, 1, dekads ? 12 * parts : pentads_a_year, "a dekad or pentad"));
  const int most = std::ranges::max(numbers);
  if (!dekads && !monthly && most < 12 * parts)
    throw DataError("{}: the pentads stop at {}, so a year may have 72 or 73; add a column of months, or give dates",
                    frame.path, most);
  for (size_t i = 0; i < dates.size(); ++i) {
    const Date given = dates[i].date;
    // The leap day lengthens a pentad, and shifts none.
    dates[i] = {most == pentads_a_year
                    ? day_of_year(given.year, 5 * numbers[i] - 4, Calendar::noleap)
                    : part_of_month(given.year, numbers[i] > parts ? 1 : given.month, numbers[i], parts)};
    if (monthly && most < pentads_a_year && dates[i].date.month != given.month)
      frame.refuse(frame.rows[i], column, "a dekad or pentad of its month");
  }
}

/// Dates such as 1981013, the third dekad of January, or 1981365.
Dates from_seven_digits(const TableBody& frame, Calendar calendar) {
  std::vector<int> numbers;
  for (const Row& row : frame.rows)
    numbers.push_back(count_in(frame, row, frame.anchor, 1700001, 2399366, "a date of seven digits"));
  const auto ends_within = [](int n, int parts) {
    return n % 1000 >= 10 && n % 1000 < 130 && n % 10 >= 1 && n % 10 <= parts;
  };
  int parts = 0;
  // Nearly all, so that a mistyped date is reported and does not change the meaning of the rest.
  for (const int each : {pentads_a_month, dekads_a_month})
    if (10 * std::ranges::count_if(numbers, [&](int n) { return ends_within(n, each); }) >= 9 * std::ssize(numbers))
      parts = each;
  if (parts > 0 && std::ranges::all_of(numbers, [&](int n) { return n % 1000 / 10 == numbers[0] % 1000 / 10; }))
    throw DataError(
        "{}: {} may end in a month and its dekad or pentad, or in a day of the year; write dates as 2009-12-31",
        frame.path, numbers[0]);
  Dates dates;
  for (const int n : numbers) {
    const Date date =
        parts > 0 ? part_of_month(n / 1000, n % 1000 / 10, n % 10, parts) : day_of_year(n / 1000, n % 1000, calendar);
    if (parts > 0 ? !ends_within(n, parts) : date.year != n / 1000)
      frame.refuse(frame.rows[dates.size()], frame.anchor, "a date of the kind that the other rows have");
    dates.push_back({date});
  }
  return dates;
}

/// Dates that are written out, count from an origin, or are decimal years.
Dates from_one_column(TableBody& frame, const std::string& units, Calendar calendar) {
  std::vector<double> numbers;
  for (const Row& row : frame.rows) numbers.push_back(parse_either(row.at(frame.anchor)).value_or(missing_value));
  Dates dates;
  if (!units.empty() && !std::isnan(numbers[0])) {
    const auto times = decode_times(numbers, units, calendar);
    if (!times) throw UsageError("`time_columns`: expected units such as 'days since 1900-01-01', found '{}'", units);
    // A fraction of a day is written with too few digits to give the second.
    const double grain = units.starts_with("day") ? 60 : 1;
    for (const Instant stamp : times->stamps) {
      if (stamp == Times::unknown) frame.refuse(frame.rows[dates.size()], frame.anchor, "a number of " + units);
      dates.push_back({to_date(std::llround(std::round(static_cast<double>(stamp) / grain) * grain), calendar)});
    }
    frame.notes.push_back(fmt::format("The dates of {} are read as {}.", frame.path, units));
  } else if (is_seven_digit_date(frame.rows[0].at(frame.anchor))) {
    dates = from_seven_digits(frame, calendar);
  } else if (std::ranges::all_of(numbers, [](double year) { return year >= 1000 && year < 3000; })) {
    const auto month = [](double year) { return static_cast<int>(std::lround(std::fmod(year, 1) * 100)); };
    const bool monthly = std::ranges::all_of(numbers, marks_a_month);
    const bool dotted = std::ranges::all_of(frame.rows, [&](const Row& row) {
      return matches(std::string(row.at(frame.anchor)), "????[.,]0[1-9]|????[.,]1|????[.,]1[012]");
    });
    for (const double year : numbers)
      dates.push_back(dotted ? WrittenDate{{static_cast<int>(year), month(year)}, 1}
                             : WrittenDate{to_date(decimal_year(year, monthly, calendar), calendar)});
  }
  for (const Row& row : std::span(frame.rows).subspan(dates.size())) {
    const auto written = parse_date(row.at(frame.anchor));
    if (!written) frame.refuse(row, frame.anchor, "a date such as 2009-12-31");
    dates.push_back(*written);
  }
  return dates;
}

/// Returns the order, or nothing if no date leaves it open.
std::string settle_order(TableBody& frame, const std::string& asked, Dates& dates) {
  size_t day_first = none, month_first = none, doubtful = none;
  std::set<int> days, months;
  for (size_t i = dates.size(); i-- > 0;) {
    if (!dates[i].order_open) continue;
    if (*days.insert(dates[i].date.day).first > 12) day_first = i;
    if (*months.insert(dates[i].date.month).first > 12) month_first = i;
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
    // Only one day of each month over more than a year speaks for an order.
    if (dates.size() <= 12 || dates.front().date.year == dates.back().date.year ||
        (days.size() == 1) == (months.size() == 1))
      throw DataError(R"({}: day and month are ambiguous in {}; add `date_order = "dmy"` or `date_order = "mdy"`)",
                      frame.path, shown(doubtful));
    swap = months.size() == 1;
    frame.notes.push_back(
        fmt::format("Day and month are ambiguous in {}, and read so that the record is monthly.", frame.path));
  }
  for (WrittenDate& written : dates)
    if (swap && written.order_open) std::swap(written.date.day, written.date.month);
  return swap ? "mdy" : "dmy";
}

}  // namespace

Dates read_dates(TableBody& frame, const Columns& columns, const Source& source, std::string& order) {
  const Calendar calendar = source.stated_calendar().value_or(Calendar::standard);
  Dates dates = columns.has(ColumnRole::year) ? from_parts(frame, columns, calendar)
                                              : from_one_column(frame, columns.time_units, calendar);
  add_dekads(frame, columns, dates);
  const size_t hour = columns.find(ColumnRole::hour), minute = columns.find(ColumnRole::minute),
               second = columns.find(ColumnRole::second);
  for (size_t i = 0; i < dates.size(); ++i) {
    const Row& row = frame.rows[i];
    if (dates[i].short_year)
      frame.refuse(row, frame.anchor, "a year of four digits, since two leave the century ambiguous");
    if (hour == none) continue;
    const auto clock = parse_clock(row.at(hour));
    dates[i].zone = clock ? clock->zone : 0;
    dates[i].date.second = (clock ? clock->second : 3600 * count_in(frame, row, hour, 0, 24, "a time of day")) +
                           (minute == none ? 0 : 60 * count_in(frame, row, minute, 0, 59, "a minute")) +
                           (second == none ? 0 : count_in(frame, row, second, 0, 59, "a second"));
  }
  order = settle_order(frame, source.date_order, dates);
  // Days that start at local midnight keep their local date.
  if (std::ranges::all_of(dates,
                          [&](const WrittenDate& written) { return written.date.second == dates[0].date.second; }))
    for (WrittenDate& written : dates) written.zone = 0;
  return dates;
}

}  // namespace eofcast::io
