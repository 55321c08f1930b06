#pragma once

#include <optional>
#include <string_view>

namespace eofcast::io {

/// A date that is no number.
bool is_spelt_date(std::string_view cell);
/// A year, with or without a fraction, or a date in digits alone.
bool is_numeric_date(std::string_view cell);
bool is_date(std::string_view cell);
bool is_date_or_number(std::string_view cell);

/// A year and three digits: a month and its dekad or pentad, or a day of the year.
bool is_seven_digit_date(std::string_view cell);

/// The first year of "1981/82" or "1981-1982".
std::optional<int> first_of_two_years(std::string_view cell);

}  // namespace eofcast::io
