#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace eofcast::io {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == text.npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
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

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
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

std::string listed(std::span<const std::string> items, size_t most) {
  std::string result;
  for (size_t i = 0; i < std::min(items.size(), most); ++i) result += (i ? ", " : "") + items[i];
  return items.size() > most ? fmt::format("{} and {} more", result, items.size() - most) : result;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace eofcast::io
