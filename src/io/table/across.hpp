#pragma once

#include "io/table/table_time.hpp"

namespace eofcast::io {

/// The months or seasons that head the columns of a table with a row a year; none if it is not one. `roles` tells the
/// columns that are taken.
std::vector<TimeColumns::Across> seasons_across(const Frame& frame, const std::vector<Heading>& roles);

/// The 31 days that head the columns of a table with a row a month, or none.
std::vector<TimeColumns::Across> days_across(const Frame& frame);

}  // namespace eofcast::io
