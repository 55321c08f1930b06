#pragma once

#include <string>

#include "core/monitor.hpp"
#include "core/platform.hpp"

namespace eofcast::io {

struct Request {
  std::string url;
  /// The file to write the body to; with none, only the headers are asked for.
  const platform::File* file = nullptr;
  /// If the server's file still has this ETag, the answer is 304 and has no body.
  std::string unless_tag = {};
  /// What progress calls the transfer.
  std::string name = {};
};

struct Response {
  long status = 0;
  std::string tag, modified, length;
  /// Why the transfer failed; empty if it did not.
  std::string failure;
  std::error_code write_error;
};

/// Follows redirects, but never from HTTPS to plain HTTP, with cookies and the logins of `.netrc`. Asks a busy server
/// again. Throws only `Cancelled`.
Response transfer(const Request& request, Monitor& monitor);

}  // namespace eofcast::io
