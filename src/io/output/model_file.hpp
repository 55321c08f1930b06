#pragma once

#include <string>

#include "core/archive.hpp"
#include "io/output/cf_file.hpp"

/// model.nc: an archive as NetCDF-4 groups, with a format version and a checksum of its contents.
namespace eofcast::io {

/// Raise it whenever a stored model would be read wrongly by the release before.
inline constexpr int model_format_version = 2;

void write_model_file(const Destination& destination, const Archive& archive, const Attributes& attributes);

/// The archive gains the entry `format_version`. Throws a `DataError` that says whether the file is no model, too new
/// or damaged.
Archive read_model_file(const std::string& path);

}  // namespace eofcast::io
