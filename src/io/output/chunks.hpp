#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/netcdf_file.hpp"

/// Variables compressed with shuffle and deflate, which every NetCDF-4 reader has. HDF5's own deflate would take
/// longer than the forecasts do, so large variables are compressed here, to the same format.
namespace eofcast::io {

/// The values in a chunk of a large variable: enough for deflate to find the land of the map before, and few enough
/// to stay in a core's cache.
inline constexpr size_t chunk_values = 1 << 16;

/// A variable of a file being written.
struct VariableId {
  int group = 0, variable = 0;
};

/// Gives a new variable its chunks and filters.
void define_compressed(const NetcdfFile& file, VariableId id, const std::vector<size_t>& chunk_shape);

/// A whole chunk, of values `value_size` bytes long, as the filters leave it. Any thread may call it.
std::vector<std::uint8_t> compress_chunk(std::span<const std::byte> values, size_t value_size);

/// Stores such a chunk, whose first value is at `start`. The variable's first dimension grows to `length` if need be.
void put_chunk(const NetcdfFile& file, VariableId id, const std::vector<size_t>& start, size_t length,
               std::span<const std::uint8_t> compressed);

}  // namespace eofcast::io
