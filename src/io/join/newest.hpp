#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/part.hpp"
#include "io/source.hpp"

namespace eofcast::io {

/// Where in sorted paths the year starts, if they differ first in a date that starts with one; else `none`.
size_t year_position(std::span<const std::string> paths);

/// Whether the parts start in the years that their paths give, and in the order of their paths.
bool named_by_date(std::vector<Part> parts, size_t year_position);

/// Calls `read` with all the files. If that fails, and only the last rows are wanted, it tries those after the last
/// damaged one. Their names must show that they are newer, since to pass over the newest would give a stale forecast.
Series read_past_damage(const std::vector<std::string>& paths, const Source& source, const ReadOptions& options,
                        Monitor& monitor, const std::function<Series(const std::vector<std::string>&)>& read);

}  // namespace eofcast::io
