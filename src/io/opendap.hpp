#pragma once

#include <string>

namespace eofcast::io {

/// Notes an OPeNDAP address, and returns what stands for it in a list of files. That is made of `public_part`, so that
/// no message or output can hold its password or query.
std::string add_opendap(const std::string& url, const std::string& public_part);

/// Whether a path stands for such an address.
bool is_opendap(const std::string& path);

/// The whole address, for the library alone.
std::string opendap_url(const std::string& path);

}  // namespace eofcast::io
