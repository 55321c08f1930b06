#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace eofcast::io {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == text.npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t at = text.find_first_not_of(separators); at != text.npos;) {
    const size_t end = std::min(text.find_first_of(separators, at), text.size());
    pieces.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin();
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

std::optional<double> to_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<int> to_count(std::string_view text) {
  if (text.empty() || text.size() > 9 || !std::ranges::all_of(text, is_digit)) return std::nullopt;
  int value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::string excerpt(std::string_view text) {
  constexpr size_t most = 40;
  size_t length = std::min(text.size(), most);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;  // keep characters whole
  std::string result(text.substr(0, length));
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return length < text.size() ? result + "..." : result;
}

std::string toml_string(std::string_view text) {
  std::string result;
  for (const char c : text)
    result += c == '"' || c == '\\'                 ? std::string{'\\', c}
              : static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", +c)
                                                    : std::string{c};
  return '"' + result + '"';
}

std::string toml_list(std::span<const std::string> items) {
  std::string result;
  for (const std::string& item : items) result += (result.empty() ? "" : ", ") + toml_string(item);
  return "[" + result + "]";
}

std::string listed(std::span<const std::string> items, size_t most) {
  std::string result;
  for (size_t i = 0; i < std::min(items.size(), most); ++i) result += (i ? ", " : "") + items[i];
  return items.size() > most ? fmt::format("{} and {} more", result, items.size() - most) : result;
}

}  // namespace eofcast::io
