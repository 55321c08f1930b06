#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/table/cells.hpp"

namespace eofcast::io {

/// What a column's name says that it holds.
enum class Heading { other, date, year, month, dekad, pentad, day, day_of_year, hour, minute, second, season };
Heading heading_of(std::string_view name);

/// Which calendar year gives its number to a year that may start in any month. A water year is named for its end.
enum class YearNaming { calendar, start, end, water };
YearNaming year_naming(std::string_view heading);

/// In lower case, with blanks for underscores, and without a bracketed unit.
std::string plain_name(std::string_view name);

/// Either may be null. Between blanks, the units may leave out the columns of the time.
struct Header {
  const Row *names = nullptr, *units = nullptr;
};

/// Looks just above the data, whose rows have `width` cells and a time in the column `anchor`.
Header find_header(std::span<const Row> above, size_t width, size_t anchor, bool blank_separated);

}  // namespace eofcast::io
