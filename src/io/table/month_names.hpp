#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/task.hpp"

namespace eofcast::io {

/// 1 to 12, for a month's name or its first three letters or more, in the languages of docs/data.md.
std::optional<int> month_named(std::string_view word);

/// For each of a row's headings its month, or 0. Reads names, and runs of initials or of twelve numerals.
std::vector<int> months_headed(std::span<const std::string> headings);

}  // namespace eofcast::io
