#include "io/zarr/zarr_array.hpp"

#include <blosc.h>
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/crc.hpp>
#include <cstdint>
#include <cstring>

#include "core/error.hpp"
#include "io/limits.hpp"

namespace eofcast::io {
namespace {

using Bytes = std::optional<std::string>;

/// 0 past the end.
template <class T>
T little_endian(std::string_view bytes, size_t at) {
  T value{};
  if (at + sizeof(T) <= bytes.size()) std::memcpy(&value, bytes.data() + at, sizeof(T));
  return value;
}

Bytes without_checksum(std::string bytes) {
  if (bytes.size() < 4) return std::nullopt;
  const auto stated = little_endian<std::uint32_t>(bytes, bytes.size() - 4);
  bytes.resize(bytes.size() - 4);
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> castagnoli;
  castagnoli.process_bytes(bytes.data(), bytes.size());
  return castagnoli.checksum() == stated ? Bytes(std::move(bytes)) : std::nullopt;
}

long inflate_into(std::string& in, std::string& out) {
  constexpr int zlib_or_gzip = MAX_WBITS + 32;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(in.data()),
                  .avail_in = static_cast<uInt>(in.size()),
                  .next_out = reinterpret_cast<Bytef*>(out.data()),
                  .avail_out = static_cast<uInt>(out.size())};
  const bool whole = inflateInit2(&stream, zlib_or_gzip) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return whole ? static_cast<long>(stream.total_out) : -1;
}

/// Nothing if the bytes are damaged, or would take more than `room`.
Bytes decode(const std::string& codec, std::string in, size_t room, size_t item_size) {
  if (codec == "crc32c") return without_checksum(std::move(in));
  std::string out(codec == "shuffle" ? in.size() : room, '\0');
  long size = -1;
  if (size_t stated = 0; codec == "blosc" && blosc_cbuffer_validate(in.data(), in.size(), &stated) == 0)
    size = blosc_decompress_ctx(in.data(), out.data(), room, 1);
  if (codec == "zlib" || codec == "gzip") size = inflate_into(in, out);
  if (codec == "lz4" && in.size() > 4)
    size = LZ4_decompress_safe(in.data() + 4, out.data(), static_cast<int>(in.size() - 4), static_cast<int>(room));
  if (codec == "zstd") {
    const size_t result = ZSTD_decompress(out.data(), room, in.data(), in.size());
    if (!ZSTD_isError(result)) size = static_cast<long>(result);
  }
  if (codec == "shuffle" && in.size() % item_size == 0) {
    for (size_t i = 0; i < in.size(); ++i) out[i] = in[i % item_size * (in.size() / item_size) + i / item_size];
    return out;
  }
  if (size < 0) return std::nullopt;
  out.resize(size);
  return out;
}

template <class T>
std::vector<double> numbers_of(std::string_view bytes, bool big_endian) {
  std::vector<double> numbers(bytes.size() / sizeof(T));
  for (size_t i = 0; i < numbers.size(); ++i) {
    std::array<char, sizeof(T)> item{};
    std::memcpy(item.data(), bytes.data() + i * sizeof(T), sizeof(T));
    if (big_endian) std::ranges::reverse(item);
    numbers[i] = static_cast<double>(std::bit_cast<T>(item));
  }
  return numbers;
}

void append_utf8(std::string& text, std::uint32_t code) {
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(more == 0 ? code : (0xff80 >> more) | (code >> (6 * more)));
  for (int i = more; i-- > 0;) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

}  // namespace

size_t ZarrArray::chunk_size() const {
  size_t size = 1;
  for (const size_t side : chunk) size *= side;
  return size;
}

std::optional<std::string> ZarrArray::load(const ZarrStore& store, std::span<const size_t> position) const {
  std::string key = key_prefix;
  size_t slot = 0, slots = 1;
  for (size_t i = 0; i < position.size(); ++i) {
    const size_t side = shard.empty() ? 1 : shard[i];
    key += (key.empty() ? "" : key_separator) + std::to_string(position[i] / side);
    slot = slot * side + position[i] % side;
    slots *= side;
  }
  key = folder + (key.empty() ? "0" : key);
  const auto require = [&](bool sound) {
    if (!sound) throw DataError("{}: the chunk {} is truncated or damaged; fetch the store again", store.path, key);
  };
  const std::optional<size_t> size = store.size(key);
  if (!size) return std::nullopt;

  size_t offset = 0, length = *size;
  if (!shard.empty()) {
    const size_t index_size = 2 * sizeof(std::uint64_t) * slots + (index_checked ? 4 : 0);
    require(index_size <= *size);
    Bytes index = store.read(key, index_first ? 0 : *size - index_size, index_size);
    if (index_checked) index = without_checksum(std::move(*index));
    require(index.has_value());
    offset = little_endian<std::uint64_t>(index.value(), 2 * slot * sizeof(std::uint64_t));
    length = little_endian<std::uint64_t>(index.value(), (2 * slot + 1) * sizeof(std::uint64_t));
    if (offset == UINT64_MAX && length == UINT64_MAX) return std::nullopt;
    require(offset <= *size && length <= *size - offset);
  }

  // Leaves room for a checksum, or for the header of an inner compressor.
  const size_t plain_size = chunk_size() * item_size, room = plain_size + plain_size / 128 + 1024;
  require(length <= 2 * room);
  require_memory(static_cast<double>(2 * room + chunk_size() * sizeof(double)),
                 store.path + ": one chunk of " + folder);
  std::string bytes = store.read(key, offset, length);
  for (const std::string& codec : codecs) {
    Bytes decoded = decode(codec, std::move(bytes), room, item_size);
    require(decoded.has_value());
    bytes = std::move(decoded).value();
  }
  require(kind == 'O' ? texts(bytes).size() == chunk_size() : bytes.size() == plain_size);
  return bytes;
}

std::vector<double> ZarrArray::numbers(std::string_view bytes) const {
  if (kind == 'f') return item_size == 4 ? numbers_of<float>(bytes, big_endian) : numbers_of<double>(bytes, big_endian);
  const bool sign = kind == 'i';
  switch (item_size) {
    case 1:
      return (sign ? numbers_of<std::int8_t> : numbers_of<std::uint8_t>)(bytes, big_endian);
    case 2:
      return (sign ? numbers_of<std::int16_t> : numbers_of<std::uint16_t>)(bytes, big_endian);
    case 4:
      return (sign ? numbers_of<std::int32_t> : numbers_of<std::uint32_t>)(bytes, big_endian);
    default:
      return (sign ? numbers_of<std::int64_t> : numbers_of<std::uint64_t>)(bytes, big_endian);
  }
}

std::vector<std::string> ZarrArray::texts(std::string_view bytes) const {
  std::vector<std::string> texts;
  if (kind == 'O') {  // a count, then each text after its length
    for (size_t at = 4; at + 4 <= bytes.size(); at += 4 + size_t{little_endian<std::uint32_t>(bytes, at)})
      texts.emplace_back(bytes.substr(at + 4, little_endian<std::uint32_t>(bytes, at)));
    return texts;
  }
  for (size_t at = 0; at < bytes.size(); at += item_size) {
    std::string text(kind == 'S' ? bytes.substr(at, item_size) : "");
    if (kind == 'U')
      for (const double code : numbers_of<std::uint32_t>(bytes.substr(at, item_size), big_endian))
        append_utf8(text, static_cast<std::uint32_t>(code));
    texts.push_back(text.substr(0, text.find('\0')));
  }
  return texts;
}

}  // namespace eofcast::io
