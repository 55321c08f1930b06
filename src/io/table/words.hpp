#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace eofcast::io {

/// What a column holds. The parts of a time come first, from the longest to the shortest.
enum class ColumnRole {  // clang-format off
  date, year, start_year, end_year, water_year, season, month, dekad, pentad, day, day_of_year, hour, minute, second,
  latitude, longitude, elevation, height, code, id, station, name, quantity, row_number, flag, other
};  // clang-format on
inline bool is_time(ColumnRole role) { return role <= ColumnRole::second; }
inline bool is_year(ColumnRole role) { return role >= ColumnRole::year && role <= ColumnRole::water_year; }

/// What a heading usually means.
ColumnRole role_of(std::string_view heading);

/// The same for texts that differ only in case, in their blanks or in how Unicode spells them.
std::string folded(std::string_view text);
/// Folded, and without accents, underscores and a bracketed unit.
std::string plain_name(std::string_view name);
/// Whether a text fits one of some shell patterns, which are parted by bars.
bool matches(const std::string& text, std::string_view patterns);

/// Whether a cell stands for no value: "", "NA", "#N/A", "-" and the like.
bool means_missing(std::string_view cell);
/// Whether it stands for a trace of rain.
bool means_trace(std::string_view cell);

/// The words that name a month, in whichever language knows most of them. A name may be cut to three letters.
std::map<std::string, int> months_among(const std::set<std::string>& words);
/// For each of a row's headings its month, or 0. Reads names, and runs of initials or of twelve numerals.
std::vector<int> months_headed(const std::vector<std::string>& headings);

}  // namespace eofcast::io
