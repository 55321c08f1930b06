#pragma once

#include <string>

namespace eofcast::io {

/// A whole text file as UTF-8, without a byte-order mark. An empty `encoding` means UTF-8.
std::string read_text_file(const std::string& path, const std::string& encoding);
/// The same for bytes that came from the file at `path`.
std::string decoded_text(std::string bytes, const std::string& encoding, const std::string& path);

}  // namespace eofcast::io
