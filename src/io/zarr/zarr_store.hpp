#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/netcdf/array_file.hpp"

namespace eofcast::io {

/// The files of a store, by their paths within it.
struct ZarrStore {
  /// For messages.
  std::string path;
  /// "" for the root, and "a/b/" for the others that may be a group or an array.
  std::vector<std::string> folders;
  /// Nothing if there is no such file.
  std::function<std::optional<size_t>(const std::string& key)> size;
  std::function<std::string(const std::string& key, size_t offset, size_t length)> read;
};

/// For a folder or an archive.
bool is_zarr_store(const std::string& path);

/// Zarr 2 and 3, as xarray and netCDF write them. netCDF-C's own reader is not used: without its filter plugins it
/// returns compressed bytes as values, and it does not know Zarr 3.
std::unique_ptr<ArrayFile> open_zarr(const std::string& path);
std::unique_ptr<ArrayFile> open_zarr(ZarrStore store);

}  // namespace eofcast::io
