#pragma once

#include <string>
#include <vector>

#include "io/part.hpp"
#include "io/table/table_time.hpp"

namespace eofcast::io {

/// What the columns of a table hold, other than its times.
struct ValueColumns {
  std::vector<size_t> values;
  /// For each of `values`: a distinct name, or none for the only column of a file without a header.
  std::vector<std::string> names, units;
  /// In the long layout, the columns that together name a row's station.
  std::vector<size_t> labels;
  /// The columns that give a station's names and IDs, and the one of them that identifies it best.
  std::vector<size_t> aliases;
  size_t id = none;
  /// Both or neither.
  size_t latitude = none, longitude = none;
  /// The names of columns of text, flags and the like.
  std::vector<std::string> ignored;
};

/// `repeats` says whether many rows share a time. A column that `asked` names holds values, whatever its name.
ValueColumns find_value_columns(const Frame& frame, const TimeColumns& time, bool repeats,
                                const std::vector<std::string>& asked);

}  // namespace eofcast::io
