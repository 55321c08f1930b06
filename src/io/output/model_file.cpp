#include "io/output/model_file.hpp"

#include <netcdf.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/limits.hpp"
#include "io/output/checksum.hpp"

/// Each value is a variable, and each child a group. The rank of a variable tells a number from a list and a
/// matrix. A string is a row of characters, and a list of strings is a row of bytes with a zero after each.
namespace eofcast::io {
namespace {

constexpr const char* root_group = "model";
constexpr int deepest_group = 32;
/// Under this, the index of a variable's chunks takes more than compression saves.
constexpr size_t least_bytes_to_compress = 1 << 15;

/// A value as NetCDF sees it.
struct StoredBlock {
  nc_type type;
  std::vector<size_t> shape;
  std::span<const std::byte> bytes;
};

template <class T>
constexpr nc_type type_of = std::is_same_v<T, float> ? NC_FLOAT : (std::is_same_v<T, double> ? NC_DOUBLE : NC_INT64);

struct Flattener {
  std::string packed;

  template <class T>
  StoredBlock operator()(const T& number) {
    return {type_of<T>, {}, std::as_bytes(std::span(&number, 1))};
  }
  template <class T>
  StoredBlock operator()(const std::vector<T>& list) {
    return {type_of<T>, {list.size()}, std::as_bytes(std::span(list))};
  }
  template <class T>
  StoredBlock operator()(const Matrix<T>& matrix) {
    return {type_of<T>, {matrix.rows(), matrix.columns()}, std::as_bytes(matrix.flat())};
  }
  StoredBlock operator()(const std::string& text) { return {NC_CHAR, {text.size()}, std::as_bytes(std::span(text))}; }
  StoredBlock operator()(const Archive::Texts& texts) {
    for (const std::string& text : texts) packed += text + '\0';
    return {NC_UBYTE, {packed.size()}, std::as_bytes(std::span(packed))};
  }
};

void add_to_checksum(const Archive& archive, const std::string& path, Checksum& checksum) {
  for (const auto& [name, value] : archive.values()) {
    Flattener flatten;
    const StoredBlock block = std::visit(flatten, value);
    std::string heading = fmt::format("{}/{} {}", path, name, block.type);
    for (const size_t length : block.shape) heading += fmt::format(" {}", length);
    heading += '\n';
    checksum.add(std::as_bytes(std::span(heading)));
    checksum.add(block.bytes);
  }
  for (const auto& [name, child] : archive.children())
    add_to_checksum(child, fmt::format("{}/{}", path, name), checksum);
}

std::string checksum_of(const Archive& archive) {
  Checksum checksum;
  add_to_checksum(archive, "", checksum);
  return checksum.finish();
}

/// Named by its length and shared by all groups, since xarray wants a name to have one length throughout a file.
int dimension_of(const NetcdfFile& file, size_t axis, size_t length) {
  const std::string name = fmt::format("{}_{}", axis == 0 ? "rows" : "columns", length);
  int id = 0;
  if (nc_inq_dimid(file.id(), name.c_str(), &id) != NC_NOERR)
    file.check(nc_def_dim(file.id(), name.c_str(), length, &id), "define " + name);
  return id;
}

/// In chunks of whole rows, the last of which is padded.
void put_compressed(const NetcdfFile& file, VariableId id, const StoredBlock& block) {
  const size_t value_size = block.type == NC_FLOAT ? 4 : 8, rows = block.shape[0], row_size = block.bytes.size() / rows;
  const size_t count = std::clamp<size_t>(block.bytes.size() / value_size / chunk_values, 1, rows);
  std::vector<size_t> shape = block.shape, start(shape.size());
  shape[0] = (rows + count - 1) / count;
  define_compressed(file, id, shape);
  const size_t size = shape[0] * row_size;
  std::vector<std::vector<std::uint8_t>> chunks((rows + shape[0] - 1) / shape[0]);
  parallel_for(chunks.size(), [&](size_t i) {
    std::vector<std::byte> padded(size);
    std::copy_n(&block.bytes[i * size], std::min(size, block.bytes.size() - i * size), padded.begin());
    chunks[i] = compress_chunk(padded, value_size);
  });
  for (size_t i = 0; i < chunks.size(); ++i, start[0] += shape[0]) put_chunk(file, id, start, rows, chunks[i]);
}

void write_group(const NetcdfFile& file, const Destination& destination, int parent, const std::string& group_name,
                 const Archive& archive) {
  int group = 0;
  file.check(nc_def_grp(parent, group_name.c_str(), &group), "define " + group_name);
  for (const auto& [name, value] : archive.values()) {
    Flattener flatten;
    const StoredBlock block = std::visit(flatten, value);
    const std::string action = "write " + name;
    std::array<int, 2> dimensions{};
    for (size_t i = 0; i < block.shape.size(); ++i) dimensions[i] = dimension_of(file, i, block.shape[i]);
    int variable = 0;
    const int rank = static_cast<int>(block.shape.size());
    file.check(nc_def_var(group, name.c_str(), block.type, rank, dimensions.data(), &variable), action);
    require_room(destination, block.bytes.size());
    if (block.bytes.size() >= least_bytes_to_compress && block.type != NC_CHAR && block.type != NC_UBYTE)
      put_compressed(file, {group, variable}, block);
    else if (!block.bytes.empty())
      file.check(nc_put_var(group, variable, block.bytes.data()), action);
  }
  // A group may not share its name with a variable.
  for (const auto& [name, child] : archive.children())
    write_group(file, destination, group, archive.values().contains(name) ? name + ".group" : name, child);
}

[[noreturn]] void damaged(const NetcdfFile& file, const std::string& sign) {
  throw DataError("{}: the model file is damaged ({}); restore it from a copy, or run its recipe again", file.path(),
                  sign);
}

void expect(const NetcdfFile& file, int status) {
  if (status != NC_NOERR) damaged(file, nc_strerror(status));
}

/// One variable of a group, to be read as a value.
class Stored {
 public:
  Stored(const NetcdfFile& file, int group, int variable) : file_(file), group_(group), variable_(variable) {
    int rank = 0;
    std::array<int, NC_MAX_VAR_DIMS> dimensions{};
    expect(file, nc_inq_var(group, variable, name_.data(), &type_, &rank, dimensions.data(), nullptr));
    shape_.resize(rank);
    for (int i = 0; i < rank; ++i) {
      expect(file, nc_inq_dimlen(group, dimensions[i], &shape_[i]));
      count_ *= static_cast<double>(shape_[i]);
    }
    if (count_ > 1e7) require_memory(count_ * (type_ == NC_FLOAT ? 4 : 8), file.path());
  }

  std::string name() const { return name_.data(); }

  Archive::Value value() const {
    const size_t rank = shape_.size();
    if (rank == 0 && type_ == NC_INT64) return read<Archive::Integers>().front();
    if (rank == 0 && type_ == NC_DOUBLE) return read<std::vector<double>>().front();
    if (rank == 1 && type_ == NC_CHAR) return read<std::string>();
    if (rank == 1 && type_ == NC_UBYTE) return texts();
    if (rank == 1 && type_ == NC_INT64) return read<Archive::Integers>();
    if (rank == 1 && type_ == NC_FLOAT) return read<std::vector<float>>();
    if (rank == 1 && type_ == NC_DOUBLE) return read<std::vector<double>>();
    if (rank == 2 && type_ == NC_FLOAT) return Matrix<float>(shape_[0], shape_[1], read<std::vector<float>>());
    if (rank == 2 && type_ == NC_DOUBLE) return Matrix<double>(shape_[0], shape_[1], read<std::vector<double>>());
    damaged(file_, name() + " has an unknown type");
  }

 private:
  template <class Container>
  Container read() const {
    Container values(static_cast<size_t>(count_), typename Container::value_type{});
    if (!values.empty()) expect(file_, nc_get_var(group_, variable_, values.data()));
    return values;
  }

  Archive::Texts texts() const {
    const auto packed = read<std::string>();
    Archive::Texts texts;
    for (size_t at = 0; at < packed.size(); at += texts.back().size() + 1) texts.emplace_back(packed.c_str() + at);
    return texts;
  }

  const NetcdfFile& file_;
  int group_, variable_;
  std::array<char, NC_MAX_NAME + 1> name_{};
  nc_type type_ = NC_NAT;
  std::vector<size_t> shape_;
  double count_ = 1;
};

Archive read_group(const NetcdfFile& file, int group, int depth) {
  if (depth > deepest_group) damaged(file, "its groups nest without end");
  Archive archive;
  int count = 0;
  expect(file, nc_inq_nvars(group, &count));
  for (int variable = 0; variable < count; ++variable) {
    const Stored stored(file, group, variable);
    archive.put(stored.name(), stored.value());
  }
  expect(file, nc_inq_grps(group, &count, nullptr));
  std::vector<int> children(count);
  expect(file, nc_inq_grps(group, nullptr, children.data()));
  for (const int child : children) {
    std::array<char, NC_MAX_NAME + 1> buffer{};
    expect(file, nc_inq_grpname(child, buffer.data()));
    const std::string name = buffer.data();
    archive.put_child(name.substr(0, name.find('.')), read_group(file, child, depth + 1));
  }
  return archive;
}

}  // namespace

void write_model_file(const Destination& destination, const Archive& archive, const Attributes& attributes) {
  CfFile file(destination, attributes);
  NetcdfFile& netcdf = file.netcdf();
  netcdf.check(nc_put_att_int(netcdf.id(), NC_GLOBAL, "format_version", NC_INT, 1, &model_format_version),
               "write the format version");
  file.annotate({{"model_checksum", checksum_of(archive)}});
  write_group(netcdf, destination, netcdf.id(), root_group, archive);
  file.close();
}

Archive read_model_file(const std::string& path) {
  const NetcdfFile file = NetcdfFile::open(path);
  const std::vector<double> version = file.numbers(NetcdfFile::global, "format_version");
  const std::string checksum = file.text(NetcdfFile::global, "model_checksum");
  if (version.empty() && checksum.empty())
    throw DataError("{}: expected the model.nc of a run, found another NetCDF file; the model comes before the data",
                    path);
  if (!version.empty() && version.front() > model_format_version)
    throw DataError(
        "{}: the model has format version {}, newer than the version {} that this eofcast reads; upgrade "
        "eofcast, or run the recipe again",
        path, version.front(), model_format_version);
  if (version.empty() || !(version.front() >= 1)) damaged(file, "it has no valid format version");
  int group = 0;
  expect(file, nc_inq_grp_ncid(file.id(), root_group, &group));
  Archive archive = read_group(file, group, 0);
  if (checksum_of(archive) != checksum) damaged(file, "its contents do not match their checksum");
  archive.put_count("format_version", static_cast<size_t>(version.front()));
  return archive;
}

}  // namespace eofcast::io
