#include "io/table/dekads.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/part.hpp"
#include "io/table/date_cells.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

constexpr int dekads_a_month = 3, pentads_a_month = 6, pentads_a_year = 73;

/// The start of a month's dekad or pentad, counted from 1 and on into later months.
WrittenDate part_of_month(int year, int month, int part, int parts) {
  return {{year, month + (part - 1) / parts, 1 + (part - 1) % parts * (30 / parts)}};
}

Date day_of_year(int year, int day, Calendar calendar) {
  return to_date(to_instant({year}, calendar) + (day - 1) * seconds_per_day, calendar);
}

}  // namespace

void add_dekads(const Frame& frame, const TimeColumns& columns, std::vector<WrittenDate>& dates) {
  const size_t column = std::min(columns.find(Heading::dekad), columns.find(Heading::pentad));
  if (column == none || columns.find(Heading::day) != none || columns.find(Heading::day_of_year) != none) return;
  const bool dekads = columns.roles[column] == Heading::dekad;
  const bool monthly = columns.find(Heading::month) != none || columns.has_days_down();
  const int parts = dekads ? dekads_a_month : pentads_a_month;
  std::vector<int> numbers;
  for (const Row& row : frame.rows) {
    const double number = to_number(row.at(column)).value_or(0);
    if (number < 1 || number > (dekads ? 12 * parts : pentads_a_year) || number != std::floor(number))
      throw DataError("{}, line {}: expected the number of a {}, found '{}'", frame.path, row.line,
                      dekads ? "dekad" : "pentad", excerpt(row.at(column)));
    numbers.push_back(static_cast<int>(number));
  }
  const int most = std::ranges::max(numbers);
  if (!dekads && !monthly && most < 12 * parts)
    throw DataError("{}: the pentads stop at {}, so a year may have 72 or 73; add a column of months, or give dates",
                    frame.path, most);
  const auto beyond = std::ranges::count_if(numbers, [&](int number) { return number > parts; });
  const bool within_month = monthly && 2 * beyond < std::ssize(numbers);
  for (size_t i = 0; i < dates.size(); ++i) {
    const Date given = dates[i].date;
    if (most == pentads_a_year && !within_month) {
      // The leap day lengthens a pentad, and shifts none.
      dates[i] = {day_of_year(given.year, 5 * numbers[i] - 4, Calendar::noleap)};
      continue;
    }
    dates[i] = part_of_month(given.year, within_month ? given.month : 1, numbers[i], parts);
    if (monthly && dates[i].date.month != given.month)
      throw DataError("{}, line {}: month {} has no {} {}", frame.path, frame.rows[i].line, given.month,
                      dekads ? "dekad" : "pentad", numbers[i]);
  }
}

std::vector<WrittenDate> from_seven_digits(const Frame& frame, Calendar calendar) {
  if (!is_seven_digit_date(frame.rows[0].at(frame.anchor))) return {};
  std::vector<int> numbers;
  for (const Row& row : frame.rows) {
    if (!is_seven_digit_date(row.at(frame.anchor)))
      throw DataError("{}, line {}: expected a date of seven digits, found '{}'", frame.path, row.line,
                      excerpt(row.at(frame.anchor)));
    numbers.push_back(to_count(row.at(frame.anchor)).value_or(0));
  }
  const auto ending_within = [&](int parts) {
    return std::ranges::count_if(
        numbers, [&](int n) { return n % 1000 / 10 >= 1 && n % 1000 / 10 <= 12 && n % 10 >= 1 && n % 10 <= parts; });
  };
  // Nearly all, so that a mistyped date is reported and does not change the meaning of the rest.
  const auto nearly_all = [&](int parts) { return 10 * ending_within(parts) >= 9 * std::ssize(numbers); };
  const int parts = nearly_all(dekads_a_month) ? dekads_a_month : nearly_all(pentads_a_month) ? pentads_a_month : 0;
  if (parts > 0 && std::ranges::all_of(numbers, [&](int n) { return n % 1000 / 10 == numbers[0] % 1000 / 10; }))
    throw DataError(
        "{}: {} may end in a month and its dekad or pentad, or in a day of the year; write dates as 2009-12-31",
        frame.path, numbers[0]);
  std::vector<WrittenDate> dates;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const int year = numbers[i] / 1000, rest = numbers[i] % 1000;
    dates.push_back(parts > 0 ? part_of_month(year, rest / 10, rest % 10, parts)
                              : WrittenDate{day_of_year(year, rest, calendar)});
    if (parts > 0 ? rest % 10 < 1 || rest % 10 > parts : dates.back().date.year != year)
      throw DataError("{}, line {}: {} is no date of the kind that the other rows have", frame.path, frame.rows[i].line,
                      numbers[i]);
  }
  return dates;
}

}  // namespace eofcast::io
