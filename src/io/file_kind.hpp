#pragma once

#include <string>

namespace eofcast::io {

enum class FileKind { classic_netcdf, netcdf4, grib, cpt, table };

/// Judged by the first bytes. Throws a `DataError` that names the cause for a file that no reader can take.
FileKind file_kind(const std::string& path);

}  // namespace eofcast::io
