#include "io/file_kind.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

struct Refusal {
  std::string_view signature, cause;
};

constexpr std::array refusals = {
    Refusal{"\x1f\x8b", "the file is compressed with gzip; unpack it with gunzip"},
    Refusal{"\x1f\x9d", "the file is compressed with compress; unpack it with gunzip"},
    Refusal{"PK\x03\x04", "the file is a zip archive or a workbook; unzip it, or save the sheet as CSV"},
    Refusal{"BZh", "the file is compressed with bzip2; unpack it with bunzip2"},
    Refusal{"\xfd\x37zXZ", "the file is compressed with xz; unpack it with unxz"},
    Refusal{"\x28\xb5\x2f\xfd", "the file is compressed with zstd; unpack it with unzstd"},
    Refusal{"\xd0\xcf\x11\xe0", "the file is an Excel workbook; save the sheet as CSV"},
    Refusal{"\x0e\x03\x13\x01", "the file is HDF4, which eofcast does not read; fetch the NetCDF edition"},
    Refusal{"version https://git-lfs", "the file is a Git LFS pointer; fetch the data with `git lfs pull`"},
};

void refuse_folder(const fs::path& path) {
  for (const char* marker : {".zgroup", ".zarray", ".zmetadata", "zarr.json"})
    if (fs::exists(path / marker) || path.extension() == ".zarr")
      throw DataError("{}: this is a Zarr store, which eofcast does not read; write it as NetCDF", path.string());
  throw DataError("{}: expected a file, found a folder; name its files with a glob such as {}", path.string(),
                  (path / "*.nc").string());
}

bool is_web_page(std::string_view head) {
  const std::string start = lower_case(trim(head).substr(0, 20));
  return start.starts_with("<!doctype") || start.starts_with("<html") || start.starts_with("<?xml") ||
         start.starts_with("<head");
}

/// A bulletin header may come before the first message.
bool is_grib(std::string_view head) {
  const size_t at = head.find("GRIB");
  return at != head.npos && at + 7 < head.size() && (head[at + 7] == 1 || head[at + 7] == 2);
}

}  // namespace

FileKind file_kind(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) throw DataError("{}: no such file", path);
  if (fs::is_directory(status)) refuse_folder(path);
  if (!error && !fs::is_regular_file(status))
    throw DataError("{}: expected a file, found a pipe or device; save the data to a file", path);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw DataError("{}: cannot open the file ({})", path, std::generic_category().message(errno));
  std::string head(1024, '\0');
  head.resize(file.read(head.data(), static_cast<std::streamsize>(head.size())).gcount());

  if (head.empty()) throw DataError("{}: the file is empty; fetch or save it again", path);
  if (head.starts_with("CDF\x01") || head.starts_with("CDF\x02") || head.starts_with("CDF\x05"))
    return FileKind::classic_netcdf;
  if (head.starts_with("\x89HDF") || (head.size() > 516 && head.substr(512, 4) == "\x89HDF")) return FileKind::netcdf4;
  for (const Refusal& refusal : refusals)
    if (head.starts_with(refusal.signature)) throw DataError("{}: {}", path, refusal.cause);
  if (is_grib(head)) return FileKind::grib;
  if (is_web_page(head))
    throw DataError("{}: expected data, found an HTML or XML page, as a failed download or a login leaves", path);
  if (is_one_of(lower_case(fs::path(path).extension().string()),
                {".nc", ".nc4", ".cdf", ".grib", ".grb", ".grib2", ".grb2"}))
    throw DataError("{}: the name says NetCDF or GRIB, but the file starts with '{}'; it is damaged or misnamed", path,
                    excerpt(head));
  std::erase(head, '\0');  // so that the tags show in UTF-16 too
  return head.find("xmlns:cpt") < 8 || head.find("cpt:nfields") != head.npos ? FileKind::cpt : FileKind::table;
}

}  // namespace eofcast::io
