#pragma once

#include <string>
#include <string_view>

#include "core/monitor.hpp"

namespace eofcast::io {

bool is_url(const std::string& text);

/// What stands for a password or a query in a saved recipe.
inline constexpr std::string_view hidden_mark = "(hidden)";

/// A URL without its login and its query, which may hold a token, or with `mark` for each. A path stays as it is.
std::string public_url(const std::string& address, std::string_view mark = {});

/// The path of a current copy of a URL's file in the cache. The server is asked each time whether the file has
/// changed; if it cannot be reached, that is a `DataError`, since an old copy would make a stale forecast.
std::string fetch(const std::string& url, Monitor& monitor);

}  // namespace eofcast::io
