#pragma once

#include <string>

namespace eofcast::io {

/// Throws a `DataError` if a classic NetCDF file is shorter than its header promises. The library reads the absent
/// part of such a file as zeros, and does not tell where each variable starts. Messages call it `path`.
void check_classic_size(const std::string& file, const std::string& path);

}  // namespace eofcast::io
