#include "io/netcdf_file.hpp"

#include <H5Epublic.h>
#include <netcdf.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "core/error.hpp"
#include "core/platform.hpp"
#include "io/container/container.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"
#include "io/netcdf/classic_size.hpp"
#include "io/opendap.hpp"

namespace eofcast::io {
namespace {

std::recursive_mutex netcdf_mutex;

/// The library treats a path that looks like a URL as a server to contact.
std::string local_path(const std::string& path) { return std::filesystem::absolute(path).string(); }

/// HDF5 fails where a file system has no locks. Our own files are drafts until they are whole, and need none.
[[maybe_unused]] const bool locking_is_off = platform::set_default_variable("HDF5_USE_FILE_LOCKING", "FALSE");

/// Other programs' HDF5 holds a lock on a file while it writes.
void refuse_if_being_written(const std::string& path) {
  platform::File file;
  if (file.open(path, platform::File::Mode::read) && file.lock_shared() == platform::File::Lock::busy)
    throw DataError("{}: another program is writing the file; wait until it has finished", path);
}

std::string up_to_nul(const std::string& text) { return text.substr(0, text.find('\0')); }

bool is_numeric_type(nc_type type) { return type >= NC_BYTE && type <= NC_UINT64 && type != NC_CHAR; }

std::vector<std::string> take_strings(std::vector<char*>& pointers) {
  std::vector<std::string> result;
  result.reserve(pointers.size());
  for (const char* pointer : pointers) result.emplace_back(pointer ? pointer : "");
  nc_free_string(pointers.size(), pointers.data());
  return result;
}

}  // namespace

NetcdfFile::NetcdfFile(std::string path, bool writing)
    : lock_(netcdf_mutex), path_(std::move(path)), writing_(writing) {
  // HDF5 prints its errors on every thread but the one where netCDF started.
  nc_initialize();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
}

NetcdfFile::NetcdfFile(NetcdfFile&& other) noexcept
    : lock_(std::move(other.lock_)),
      path_(std::move(other.path_)),
      writing_(other.writing_),
      id_(std::exchange(other.id_, -1)),
      group_(other.group_) {}

NetcdfFile::~NetcdfFile() {
  if (id_ >= 0) nc_close(id_);
}

NetcdfFile NetcdfFile::open(const std::string& path) {
  refuse_if_being_written(path);
  const FileKind kind = file_kind(path);
  if (kind == FileKind::opendap) {
    NetcdfFile dataset(path, false);
    int id = -1;
    dataset.check(nc_open(opendap_url(path).c_str(), NC_NOWRITE, &id), "open the OPeNDAP dataset");
    dataset.id_ = id;
    return dataset;
  }
  if (kind != FileKind::classic_netcdf && kind != FileKind::netcdf4)
    throw DataError("{}: expected a NetCDF file, found {}", path, kind == FileKind::grib ? "GRIB" : "text");
  const PlainFile plain(path);
  if (kind == FileKind::classic_netcdf) check_classic_size(plain.path(), path);
  NetcdfFile file(path, false);
  int id = -1;
  const int status = nc_open(local_path(plain.path()).c_str(), NC_NOWRITE, &id);
  // The library takes a few megabytes to tell the format, and calls it unknown if it cannot have them.
  if (constexpr size_t room = size_t{16} << 20; status != NC_NOERR && !platform::can_map(room)) throw std::bad_alloc();
  if (status != NC_NOERR)
    throw DataError("{}: the file is truncated or damaged, or another program is writing it ({}); fetch it again", path,
                    nc_strerror(status));
  file.id_ = id;
  return file;
}

NetcdfFile NetcdfFile::create(const std::string& path, const std::string& shown_as) {
  NetcdfFile file(shown_as.empty() ? path : shown_as, true);
  int id = -1;
  file.check(nc_create(local_path(path).c_str(), NC_NETCDF4 | NC_CLOBBER, &id), "create the file");
  file.id_ = id;
  return file;
}

void NetcdfFile::check(int status, std::string_view action) const {
  if (status == NC_NOERR) return;
  // The library reports every failure of the disk as an "HDF error"; errno still holds the cause.
  const std::error_code cause = platform::last_error();
  if (!writing_)
    throw DataError("{}: cannot {} ({}){}", path_, action, nc_strerror(status),
                    status == NC_EHDFERR ? "; the file is damaged, so fetch it again" : "");
  if (cause == std::errc::no_space_on_device) throw Error("{}: cannot {}: the disk is full", path_, action);
  throw Error("{}: cannot {} ({})", path_, action,
              nc_strerror(cause == std::errc::file_too_large ? cause.value() : status));
}

void NetcdfFile::close() {
  if (id_ < 0) return;
  const auto held = std::move(lock_);
  check(nc_close(std::exchange(id_, -1)), "finish the file");
}

int NetcdfFile::variable_count() const {
  int count = 0;
  check(nc_inq_nvars(id(), &count), "list the variables");
  return count;
}

std::optional<int> NetcdfFile::find_variable(const std::string& name) const {
  int variable = 0;
  if (nc_inq_varid(id(), name.c_str(), &variable) != NC_NOERR) return std::nullopt;
  return variable;
}

std::string NetcdfFile::variable_name(int variable) const {
  std::array<char, NC_MAX_NAME + 1> name{};
  check(nc_inq_varname(id(), variable, name.data()), "read a variable's name");
  return name.data();
}

bool NetcdfFile::is_numeric(int variable) const {
  nc_type type = NC_NAT;
  check(nc_inq_vartype(id(), variable, &type), "read a variable's type");
  return is_numeric_type(type);
}

std::vector<int> NetcdfFile::dimensions(int variable) const {
  int count = 0;
  check(nc_inq_varndims(id(), variable, &count), "read a variable's dimensions");
  std::vector<int> result(count);
  check(nc_inq_vardimid(id(), variable, result.data()), "read a variable's dimensions");
  return result;
}

std::string NetcdfFile::dimension_name(int dimension) const {
  std::array<char, NC_MAX_NAME + 1> name{};
  check(nc_inq_dimname(id(), dimension, name.data()), "read a dimension's name");
  return name.data();
}

size_t NetcdfFile::dimension_length(int dimension) const {
  size_t length = 0;
  check(nc_inq_dimlen(id(), dimension, &length), "read a dimension's length");
  return length;
}

std::string NetcdfFile::text(int variable, const std::string& attribute) const {
  nc_type type = NC_NAT;
  size_t length = 0;
  if (nc_inq_att(id(), variable, attribute.c_str(), &type, &length) != NC_NOERR || length == 0) return {};
  if (type == NC_STRING) {
    std::vector<char*> pointers(length);
    check(nc_get_att_string(id(), variable, attribute.c_str(), pointers.data()), "read the attribute " + attribute);
    return take_strings(pointers).front();
  }
  if (type != NC_CHAR) return {};
  std::string result(length, '\0');
  check(nc_get_att_text(id(), variable, attribute.c_str(), result.data()), "read the attribute " + attribute);
  return up_to_nul(result);
}

std::vector<double> NetcdfFile::numbers(int variable, const std::string& attribute) const {
  nc_type type = NC_NAT;
  size_t length = 0;
  if (nc_inq_att(id(), variable, attribute.c_str(), &type, &length) != NC_NOERR || !is_numeric_type(type)) return {};
  std::vector<double> result(length);
  check(nc_get_att_double(id(), variable, attribute.c_str(), result.data()), "read the attribute " + attribute);
  return result;
}

size_t NetcdfFile::element_count(int variable) const {
  double count = 1;
  for (const int dimension : dimensions(variable)) count *= static_cast<double>(dimension_length(dimension));
  require_memory(count * sizeof(double), fmt::format("{}: {}", path_, variable_name(variable)));
  return static_cast<size_t>(count);
}

std::vector<double> NetcdfFile::values(int variable) const {
  std::vector<double> result(element_count(variable));
  if (!result.empty()) check(nc_get_var_double(id(), variable, result.data()), "read " + variable_name(variable));
  return result;
}

std::vector<std::string> NetcdfFile::strings(int variable) const {
  const std::string action = "read " + variable_name(variable);
  const size_t count = element_count(variable);
  if (count == 0) return {};
  nc_type type = NC_NAT;
  check(nc_inq_vartype(id(), variable, &type), action);
  if (type == NC_STRING) {
    std::vector<char*> pointers(count);
    check(nc_get_var_string(id(), variable, pointers.data()), action);
    return take_strings(pointers);
  }
  std::string characters(count, '\0');
  check(nc_get_var_text(id(), variable, characters.data()), action);
  const std::vector<int> axes = dimensions(variable);
  const size_t width = axes.empty() ? 1 : dimension_length(axes.back());
  std::vector<std::string> result;
  for (size_t at = 0; at < count; at += width) result.push_back(up_to_nul(characters.substr(at, width)));
  return result;
}

}  // namespace eofcast::io
