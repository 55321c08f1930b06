#pragma once

#include "io/table/table_time.hpp"

namespace eofcast::io {

/// Where a table's years need not start in January, moves each month or season to its calendar year: in `time.across`
/// if the months head the columns, else in `dates`. Throws `DataError` if the table does not say which year that is.
void settle_years(const Frame& frame, TimeColumns& time, std::vector<WrittenDate>& dates,
                  std::vector<std::string>& notes);

}  // namespace eofcast::io
