#include "io/table/date_cells.hpp"

#include "io/table/numbers.hpp"
#include "io/text.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {

bool is_spelt_date(std::string_view cell) { return !to_number(cell) && parse_date(cell); }

bool is_numeric_date(std::string_view cell) {
  const auto number = parse_either(cell);
  if (number && *number >= 1000 && *number < 3000) return to_number(cell) || is_digit(cell[1]);
  const auto written = parse_date(cell);
  return number && written && written->date.year >= 1000 && written->date.year < 3000;
}

bool is_date(std::string_view cell) { return is_spelt_date(cell) || is_numeric_date(cell); }
bool is_date_or_number(std::string_view cell) { return looks_numeric(cell) || parse_date(cell); }

bool is_seven_digit_date(std::string_view cell) {
  const int number = cell.size() == 7 ? to_count(cell).value_or(0) : 0;
  return number / 1000 >= 1700 && number / 1000 < 2400 && number % 1000 >= 1 && number % 1000 <= 366;
}

std::optional<int> first_of_two_years(std::string_view cell) {
  const auto first = cell.size() > 6 ? to_count(cell.substr(0, 4)) : std::nullopt;
  if (!first) return std::nullopt;
  cell = trim(cell.substr(4));
  for (const std::string_view joint : {"/", "-", "_", "\u2013"}) {
    if (!cell.starts_with(joint)) continue;
    const std::string_view second = trim(cell.substr(joint.size()));
    if (second.size() > 1 && to_count(second) == (second.size() == 2 ? (*first + 1) % 100 : *first + 1)) return first;
  }
  return std::nullopt;
}

}  // namespace eofcast::io
