#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace eofcast::io {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string_view trim(std::string_view text);
/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");
/// Lines end in LF, CR or both.
std::vector<std::string_view> lines_of(std::string_view text);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);

/// A finite number as C writes it, and nothing else.
std::optional<double> to_number(std::string_view text);
/// One to nine digits, and nothing else.
std::optional<int> to_count(std::string_view text);

/// The start of a user's text, short and free of control characters, for a message.
std::string excerpt(std::string_view text);
/// `"a"` and `["a", "b"]`, as a recipe writes them.
std::string toml_string(std::string_view text);
std::string toml_list(std::span<const std::string> items);
/// "a, b, c and 5 more".
std::string listed(std::span<const std::string> items, size_t most = 12);

}  // namespace eofcast::io
