#include "io/table/numbers.hpp"

#include <algorithm>
#include <cmath>

#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The length of the thousands separator that a text starts with, or 0.
size_t grouping_length(std::string_view text, char decimal_mark) {
  for (const std::string_view mark : {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"})
    if (text.starts_with(mark)) return mark.size();
  return 0;
}

size_t leading_digits(std::string_view text) { return std::ranges::find_if_not(text, is_digit) - text.begin(); }

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (decimal_mark == '.')
    if (const auto plain = to_number(text)) return plain;
  if (text.empty() || text.size() > 60) return std::nullopt;
  std::string plain;
  for (const std::string_view sign : {"-", "+", "\u2212", "\u2013"}) {
    if (!text.starts_with(sign)) continue;
    plain = sign == "+" ? "" : "-";
    text.remove_prefix(sign.size());
    break;
  }
  const size_t head = leading_digits(text);
  const bool may_group = head >= 1 && head <= 3 && text[0] != '0';
  plain += text.substr(0, head);
  text.remove_prefix(head);
  while (const size_t length = may_group ? grouping_length(text, decimal_mark) : 0) {
    if (leading_digits(text.substr(length)) != 3) return std::nullopt;
    plain += text.substr(length, 3);
    text.remove_prefix(length + 3);
  }
  if (text.starts_with('-') || (decimal_mark == ',' && text.find('.') != text.npos)) return std::nullopt;
  plain += text;
  std::ranges::replace(plain, decimal_mark, '.');
  return to_number(plain);
}

std::optional<double> parse_either(std::string_view text) {
  return parse_number(text, text.find(',') == text.npos ? '.' : ',');
}

bool looks_numeric(std::string_view text) { return parse_number(text, '.') || parse_number(text, ','); }

bool is_spelt_date(std::string_view cell) { return !to_number(cell) && parse_date(cell); }

bool is_numeric_date(std::string_view cell) {
  const auto number = parse_either(cell);
  if (number && *number >= 1000 && *number < 3000) return to_number(cell) || is_digit(cell[1]);
  const auto written = parse_date(cell);
  return number && written && written->date.year >= 1000 && written->date.year < 3000;
}

bool is_seven_digit_date(std::string_view cell) {
  const int number = cell.size() == 7 ? to_count(cell).value_or(0) : 0;
  return number / 1000 >= 1700 && number / 1000 < 2400 && number % 1000 >= 1 && number % 1000 <= 366;
}

std::optional<int> first_of_two_years(std::string_view cell) {
  const auto years = split(cell, "/-_\u2013 ");
  const int first = years.size() == 2 && years[0].size() == 4 ? to_count(years[0]).value_or(0) : 0;
  const bool follows =
      first > 0 && years[1].size() > 1 && to_count(years[1]) == (first + 1) % (years[1].size() == 2 ? 100 : 10000);
  return follows ? std::optional(first) : std::nullopt;
}

double parse_degrees(std::string_view cell, bool latitude) {
  const bool negative = cell.ends_with(latitude ? 'S' : 'W');
  if (negative || cell.ends_with(latitude ? 'N' : 'E')) cell = trim(cell.substr(0, cell.size() - 1));
  if (cell.ends_with("°")) cell.remove_suffix(2);
  const double degrees = parse_either(cell).value_or(NAN);
  return std::abs(degrees) > (latitude ? 90 : 360) ? NAN : negative ? -std::abs(degrees) : degrees;
}

}  // namespace eofcast::io
