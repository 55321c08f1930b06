#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {

struct Station {
  /// Empty for the one column of a file without a header.
  std::string name, units;
  double latitude = missing_value, longitude = missing_value;
  /// Where the file gives them: what identifies the station, and all that it is called.
  std::string id;
  std::vector<std::string> aliases;
  /// The heading of its values, unless that is known to be a station's name.
  std::string quantity;
  /// Whether its producer states the codes for a missing value, so that no others are sought.
  bool has_known_codes = false;
};

struct Observation {
  /// Indices in the table's lists.
  std::uint32_t moment, station;
  float value;
};

/// One text file's values as written: codes such as -999 are still numbers.
struct DatedTable {
  std::string path;
  std::vector<Station> stations;
  /// In the file's order, and the line of each.
  std::vector<Moment> moments;
  std::vector<size_t> lines;
  std::vector<Observation> observations;
  /// The keys that say how it was read.
  Source keys;
  /// Whether the headings alone gave the columns of the time and of the values.
  bool is_self_describing = true;
  std::vector<std::string> notes;
};

/// Reads CSV, TSV and NOAA's layouts from UTF-8 text. `source` gives the keys, and `path` a name for messages.
DatedTable parse_table(std::string_view text, const std::string& path, const Source& source);

}  // namespace eofcast::io
