#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/table/cells.hpp"

namespace eofcast::io {

/// The column by which a sheet's rows of data are known: it holds the date, or a part of it.
struct Anchor {
  size_t column = 0;
  bool (*is_time)(std::string_view cell) = nullptr;
  /// As in 1981/82.
  bool two_years = false;
  /// The number of cells that most rows of data have, and the line of one such row.
  size_t width = 0, line = 0;
};

Anchor find_anchor(const std::vector<Row>& rows, const std::string& path);

}  // namespace eofcast::io
