#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// Whether units are those of a time coordinate, such as "days since 1800-1-1" or CDO's "day as %Y%m%d.%f".
bool are_time_units(std::string_view units);

/// So many hours, months or other units after an instant; nothing if the units are not those of a time.
std::optional<Instant> time_after(Instant origin, double count, std::string_view units, Calendar calendar);

/// The times that a coordinate's numbers stand for; nothing if the units cannot be read. Months and years are those of
/// the calendar. Without an origin in the units, the numbers must be years or spell dates, as 19500131 does.
/// A number that is no time gives `Times::unknown`.
std::optional<Times> decode_times(std::span<const double> numbers, std::string_view units, Calendar calendar);

}  // namespace eofcast::io
