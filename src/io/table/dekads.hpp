#pragma once

#include "io/table/table_time.hpp"

namespace eofcast::io {

/// Moves each date to the first day of its row's dekad or pentad, if a column numbers them within the month or year.
void add_dekads(const Frame& frame, const TimeColumns& columns, std::vector<WrittenDate>& dates);

/// Dates such as 1981013, the third dekad of January, or 1981365; nothing if the rows have dates of another kind.
std::vector<WrittenDate> from_seven_digits(const Frame& frame, Calendar calendar);

}  // namespace eofcast::io
