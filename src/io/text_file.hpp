#pragma once

#include <string>

namespace eofcast::io {

/// A whole text file as UTF-8, without a byte-order mark. An empty `encoding` means UTF-8.
std::string read_text_file(const std::string& path, const std::string& encoding);

}  // namespace eofcast::io
