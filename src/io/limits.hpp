#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace eofcast::io {

/// Limits of size, as docs/data.md states them.
inline constexpr double most_steps = 1e7;
inline constexpr double most_cells = 1e9;
inline constexpr double most_values = 2e11;
inline constexpr double most_files = 1e6;
inline constexpr double most_table_bytes = 2e9;

/// Throws a `DataError` if `count` is past the limit. `subject` names the file or variable.
void require_at_most(double count, double limit, std::string_view things, const std::string& subject);

/// Throws a `DataError` if so many bytes are not at hand.
void require_memory(double bytes, const std::string& subject);

}  // namespace eofcast::io
