#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace eofcast::io {

/// A workbook counts as a table. An archive is one that is neither a workbook nor a Zarr store.
enum class FileKind { classic_netcdf, netcdf4, grib, zarr, opendap, cpt, table, archive, snapshots };

/// Judged by the first bytes, once they are unpacked. Throws a `DataError` that names the cause for a file that no
/// reader can take.
FileKind file_kind(const std::string& path);

/// NetCDF or GRIB, if a file's first bytes show it.
std::optional<FileKind> gridded_kind(std::string_view head);

/// Whether a suffix in lower case, such as ".nc", is one of theirs.
bool is_gridded_suffix(std::string_view suffix);

}  // namespace eofcast::io
