#pragma once

#include <string>

#include "core/monitor.hpp"

namespace eofcast::io {

bool is_url(const std::string& text);
/// Without a password or a query, which may hold a token.
std::string public_url(const std::string& url);

/// The path of a current copy of a URL's file in the cache. The server is asked each time whether the file has
/// changed; if it cannot be reached, that is a `DataError`, since an old copy would make a stale forecast.
std::string fetch(const std::string& url, Monitor& monitor);

}  // namespace eofcast::io
