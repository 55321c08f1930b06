#pragma once

#include "io/table/cells.hpp"
#include "io/table/words.hpp"

namespace eofcast::io {

/// What a producer says of its tables. Views hold patterns for plain names, as `matches` takes them.
struct Producer {
  std::string_view name;
  /// Each fits one of the headings. For a file without any, they fit the first row's cells in turn.
  std::vector<std::string_view> signature;
  /// Those that such a file would have.
  std::vector<std::string> headings;
  /// The columns of the date and of the station, and those that hold no measurement.
  std::string_view date, id, aside;
  /// The first cell of a row that is neither header nor data.
  std::string_view skipped;
  /// Entries like those of the key `recode`. If there are any, no other codes are sought.
  std::vector<std::string> recode;
  /// A value is missing if its row's cell under `flag` fits `failed`. A leading % stands for the value's own heading.
  std::string_view flag, failed;

  ColumnRole role(std::string_view heading) const;
};

/// The producer that a sheet's header shows, or one with no name and nothing to say. Gives the sheet its headings.
const Producer& find_producer(Sheet& sheet);

}  // namespace eofcast::io
