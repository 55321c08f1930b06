#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/time/written_date.hpp"

namespace eofcast::io {

/// Reads a date or a range: "1960", "1960-06", "1980-06/09", "1979-12/1980-02", "2020-01-01/07".
std::optional<Moment> parse_cpt_time(std::string_view text, Calendar calendar);

/// Such a text for a period.
std::string cpt_time(Period period, Calendar calendar);

}  // namespace eofcast::io
