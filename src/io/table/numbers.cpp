#include "io/table/numbers.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The length of the thousands separator that a text starts with, or 0.
size_t grouping_length(std::string_view text, char decimal_mark) {
  for (const std::string_view mark : {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"})
    if (text.starts_with(mark)) return mark.size();
  return 0;
}

size_t leading_digits(std::string_view text) { return std::ranges::find_if_not(text, is_digit) - text.begin(); }

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (decimal_mark == '.')
    if (const auto plain = to_number(text)) return plain;
  if (text.empty() || text.size() > 60) return std::nullopt;
  std::string plain;
  for (const std::string_view sign : {"-", "+", "\u2212", "\u2013"}) {
    if (!text.starts_with(sign)) continue;
    plain = sign == "+" ? "" : "-";
    text.remove_prefix(sign.size());
    break;
  }
  const size_t head = leading_digits(text);
  const bool may_group = head >= 1 && head <= 3 && text[0] != '0';
  plain += text.substr(0, head);
  text.remove_prefix(head);
  while (const size_t length = may_group ? grouping_length(text, decimal_mark) : 0) {
    if (leading_digits(text.substr(length)) != 3) return std::nullopt;
    plain += text.substr(length, 3);
    text.remove_prefix(length + 3);
  }
  if (text.starts_with('-') || (decimal_mark == ',' && text.find('.') != text.npos)) return std::nullopt;
  plain += text;
  std::ranges::replace(plain, decimal_mark, '.');
  return to_number(plain);
}

std::optional<double> parse_either(std::string_view text) {
  return parse_number(text, text.find(',') == text.npos ? '.' : ',');
}

bool looks_numeric(std::string_view text) { return parse_number(text, '.') || parse_number(text, ','); }

bool means_missing(std::string_view text) {
  if (text.find_first_not_of("-*.?/ ") == text.npos) return true;
  if (is_digit(text.front())) return false;
  if (text.front() == '#' && (text.back() == '!' || text.back() == '?')) return true;  // a spreadsheet's error
  return is_one_of(lower_case(text),
                   {"na", "n/a", "#n/a",    "<na>", "n.a.", "nan",  "-nan",     "null",      "none",   "nil",   "nd",
                    "m",  "mm",  "missing", "inf",  "-inf", "+inf", "infinity", "-infinity", "\u2013", "\u2014"});
}

bool means_trace(std::string_view text) { return is_one_of(lower_case(text), {"t", "tr", "tr.", "trace"}); }

std::string_view without_footnote(std::string_view text) {
  // A longer run of stars is a cell that overflowed.
  const size_t length = text.find_last_not_of("*#") + 1, marks = text.size() - length;
  const std::string_view number = trim(text.substr(0, length));
  return marks >= 1 && marks <= 2 && looks_numeric(number) ? number : text;
}

void MarkFinder::add(std::string_view text) {
  if (text.find_first_of(".,") == text.npos) {
    whole_hundreds_ |= text.size() == 3 && leading_digits(text) == 3 && text != "999";
    return;
  }
  const bool point = parse_number(text, '.').has_value(), comma = parse_number(text, ',').has_value();
  if (point && comma && example_.empty()) example_ = text;
  wide_heads_ |= point && comma && text.size() > (is_digit(text.front()) ? 5U : 6U);
  points_ += point && !comma;
  commas_ += comma && !point;
}

std::optional<char> MarkFinder::mark(char separator) const {
  if (points_ + commas_ > 0 || example_.empty()) return commas_ > points_ ? ',' : '.';
  // Every mark is followed by three digits. Where semicolons are the custom, points group thousands, and 2.784 may
  // be a sea level in metres or in millimetres; 24.123 is hardly 24123, unless it stands beside 987.
  if (example_.find('.') != example_.npos)
    return separator == ';' && (whole_hundreds_ || !wide_heads_) ? std::nullopt : std::optional('.');
  return separator == ';' && !whole_hundreds_ ? std::optional(',') : std::nullopt;
}

}  // namespace eofcast::io
