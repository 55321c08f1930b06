#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/time/written_date.hpp"

namespace eofcast::io {

/// Reads a number whose decimal mark is '.' or ','. Thousands may be grouped by the other mark, blanks or apostrophes.
std::optional<double> parse_number(std::string_view text, char decimal_mark);

/// For a number on its own, such as a year or a latitude: a comma in it is the decimal mark.
std::optional<double> parse_either(std::string_view text);

/// Whether a text is a number under either mark.
bool looks_numeric(std::string_view text);

/// A date that is no number.
bool is_spelt_date(std::string_view cell);
/// A year, with or without a fraction, or a date in digits alone.
bool is_numeric_date(std::string_view cell);
inline bool is_date(std::string_view cell) { return is_spelt_date(cell) || is_numeric_date(cell); }
inline bool is_date_or_number(std::string_view cell) { return looks_numeric(cell) || parse_date(cell); }
/// A year and three digits: a month and its dekad or pentad, or a day of the year.
bool is_seven_digit_date(std::string_view cell);
/// The first year of "1981/82" or "1981-1982".
std::optional<int> first_of_two_years(std::string_view cell);

/// Reads "-1.5", "1,5" and "1.5 S". NaN if it is not on the globe.
double parse_degrees(std::string_view cell, bool latitude);

}  // namespace eofcast::io
