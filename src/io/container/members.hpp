#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace eofcast::io {

/// A name without the suffix of its compression: a.csv for a.csv.gz.
std::filesystem::path uncompressed_name(const std::filesystem::path& path);

/// Replaces each archive by the paths of its data files, such as data.zip/2020.nc. `pattern` is the key `unpack`: a
/// glob on their names, or empty for those of the likeliest kind.
std::vector<std::string> with_members(const std::vector<std::string>& paths, const std::string& pattern);

}  // namespace eofcast::io
