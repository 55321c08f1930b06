#include "io/output/chunks.hpp"

#include <hdf5.h>
#include <isa-l/igzip_lib.h>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstring>
#include <memory>

#include "core/error.hpp"

namespace eofcast::io {
namespace {

/// ISA-L files the first bytes of a long stream under a hash of its own state's address, so its output can vary from
/// run to run. A piece this short, sent first, takes another path.
constexpr size_t opening_bytes = 16;

/// The first byte of every value, then the second of each, and so on.
template <class Word>
void shuffle(const std::byte* __restrict values, size_t count, std::uint8_t* __restrict planes) {
  static_assert(std::endian::native == std::endian::little);
  for (size_t plane = 0; plane < sizeof(Word); ++plane)
    for (size_t i = 0; i < count; ++i) {
      Word word = 0;
      std::memcpy(&word, values + i * sizeof word, sizeof word);
      planes[plane * count + i] = static_cast<std::uint8_t>(word >> (8 * plane));
    }
}

/// netCDF does not give out HDF5's handle of a file, so it is found by name among those that are open.
hid_t hdf5_handle(const NetcdfFile& file) {
  std::array<char, PATH_MAX + 1> wanted{}, name{};
  file.check(nc_inq_path(file.id(), nullptr, wanted.data()), "write the values");
  std::vector<hid_t> open(std::max<ssize_t>(0, H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE)));
  H5Fget_obj_ids(H5F_OBJ_ALL, H5F_OBJ_FILE, open.size(), open.data());
  for (const hid_t handle : open)
    if (H5Fget_name(handle, name.data(), name.size()) > 0 && std::string_view(name.data()) == wanted.data())
      return handle;
  throw Error("{}: cannot write the values: eofcast was built with another HDF5 than its netCDF", file.path());
}

std::string full_name(const NetcdfFile& file, VariableId id) {
  size_t length = 0;
  file.check(nc_inq_grpname_len(id.group, &length), "write the values");
  std::vector<char> group(length + 1), variable(NC_MAX_NAME + 1);
  file.check(nc_inq_grpname_full(id.group, nullptr, group.data()), "write the values");
  file.check(nc_inq_varname(id.group, id.variable, variable.data()), "write the values");
  return fmt::format("{}/{}", group.data(), variable.data());
}

}  // namespace

void define_compressed(const NetcdfFile& file, VariableId id, const std::vector<size_t>& chunk_shape) {
  file.check(nc_def_var_chunking(id.group, id.variable, NC_CHUNKED, chunk_shape.data()), "lay out the file");
  file.check(nc_def_var_deflate(id.group, id.variable, 1, 1, 1), "lay out the file");
}

std::vector<std::uint8_t> compress_chunk(std::span<const std::byte> values, size_t value_size) {
  const size_t count = values.size() / value_size;
  const auto planes = std::make_unique_for_overwrite<std::uint8_t[]>(values.size());
  (value_size == 4 ? shuffle<std::uint32_t> : shuffle<std::uint64_t>)(values.data(), count, planes.get());

  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  const auto workspace = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL2_DEFAULT);
  // Noise grows by the headers of its blocks.
  std::vector<std::uint8_t> compressed(values.size() + values.size() / 8 + 4096);
  isal_deflate_init(stream.get());
  stream->level = 2;
  stream->level_buf = workspace.get();
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->gzip_flag = IGZIP_ZLIB;
  stream->flush = SYNC_FLUSH;
  stream->next_in = planes.get();
  stream->next_out = compressed.data();
  stream->avail_out = compressed.size();
  // Each plane gets codes of its own: those of the exponents would only lengthen the noise.
  for (size_t piece = 0; piece <= value_size; ++piece) {
    const size_t end = piece == 0 ? std::min(opening_bytes, count) : piece * count;
    stream->avail_in = planes.get() + end - stream->next_in;
    stream->end_of_stream = piece == value_size ? 1 : 0;
    if (isal_deflate(stream.get()) != COMP_OK || stream->avail_out == 0) throw Error("cannot compress the values");
  }
  compressed.resize(stream->total_out);
  return compressed;
}

void put_chunk(const NetcdfFile& file, VariableId id, const std::vector<size_t>& start, size_t length,
               std::span<const std::uint8_t> compressed) {
  // HDF5 knows of a variable only once its definition has ended.
  if (const int status = nc_enddef(file.id()); status != NC_ENOTINDEFINE) file.check(status, "lay out the file");
  const hid_t dataset = H5Dopen2(hdf5_handle(file), full_name(file, id).c_str(), H5P_DEFAULT);
  const hid_t space = H5Dget_space(dataset);
  std::vector<hsize_t> extent(start.size()), offset(start.begin(), start.end());
  bool done = H5Sget_simple_extent_dims(space, extent.data(), nullptr) >= 0;
  if (done && extent[0] < length) {
    extent[0] = length;
    done = H5Dset_extent(dataset, extent.data()) >= 0;
  }
  done = done && H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, offset.data(), compressed.size(), compressed.data()) >= 0;
  H5Sclose(space);
  H5Dclose(dataset);
  file.check(done ? NC_NOERR : NC_EHDFERR, "write the values");
}

}  // namespace eofcast::io
