#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/zarr/zarr_store.hpp"

namespace eofcast::io {

/// How the chunks of one array are stored.
struct ZarrArray {
  /// Within the store, with a slash at the end.
  std::string folder;
  std::vector<size_t> shape, chunk;
  /// NumPy's letter: f, i, u, b, S or U; or O for texts that give their own lengths.
  char kind = 'f';
  size_t item_size = 8;
  bool big_endian = false;
  /// The dimensions in the order in which a chunk is laid out, the slowest first.
  std::vector<size_t> order;
  /// In the order in which they are undone.
  std::vector<std::string> codecs;
  /// The value throughout a chunk that was never written.
  double fill = 0;
  std::string key_prefix, key_separator = ".";
  /// If chunks share files: how many each holds along each dimension, and how it lists them.
  std::vector<size_t> shard;
  bool index_first = false, index_checked = false;
  /// What stops it from being read, if anything. That matters only once it is wanted.
  std::string unsupported;

  size_t chunk_size() const;
  /// The bytes of the chunk at a position in the grid of chunks; nothing if it was never written.
  std::optional<std::string> load(const ZarrStore& store, std::span<const size_t> position) const;
  /// Of a loaded chunk, in its own order.
  std::vector<double> numbers(std::string_view bytes) const;
  std::vector<std::string> texts(std::string_view bytes) const;
};

}  // namespace eofcast::io
