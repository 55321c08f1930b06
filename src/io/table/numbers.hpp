#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace eofcast::io {

/// Reads a number whose decimal mark is '.' or ','. Thousands may be grouped by the other mark, blanks or apostrophes.
std::optional<double> parse_number(std::string_view text, char decimal_mark);

/// For a number on its own, such as a year or a latitude: a comma in it is the decimal mark.
std::optional<double> parse_either(std::string_view text);

/// Whether a text is a number under either mark.
bool looks_numeric(std::string_view text);

/// Whether a text stands for no value: "", "NA", "#N/A", "-" and the like.
bool means_missing(std::string_view text);

/// Whether a text stands for a trace of rain: "T", "Tr" or "trace".
bool means_trace(std::string_view text);

/// A number without the * or # that points to a footnote; any other text as it is.
std::string_view without_footnote(std::string_view text);

/// Finds a table's decimal mark from its numbers.
class MarkFinder {
 public:
  void add(std::string_view text);
  /// Nothing if the mark in `example()` may as well group thousands.
  std::optional<char> mark(char separator) const;
  bool saw_a_mark() const { return points_ + commas_ > 0 || !example_.empty(); }
  const std::string& example() const { return example_; }

 private:
  size_t points_ = 0, commas_ = 0;
  /// Whether there are numbers like 987, and like 24.123.
  bool whole_hundreds_ = false, wide_heads_ = false;
  std::string example_;
};

}  // namespace eofcast::io
