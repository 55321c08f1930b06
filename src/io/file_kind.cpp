#include "io/file_kind.hpp"

#include <array>
#include <filesystem>

#include "core/error.hpp"
#include "io/container/container.hpp"
#include "io/opendap.hpp"
#include "io/text.hpp"
#include "io/workbook/workbook.hpp"
#include "io/zarr/zarr_store.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

struct Refusal {
  std::string_view signature, cause;
};

constexpr std::array refusals = {
    Refusal{"\x0e\x03\x13\x01", "the file is HDF4, which eofcast does not read; fetch the NetCDF edition"},
    Refusal{"version https://git-lfs", "the file is a Git LFS pointer; fetch the data with `git lfs pull`"},
};

bool is_web_page(std::string_view head) {
  const std::string start = lower_case(trim(head).substr(0, 20));
  return start.starts_with("<!doctype") || start.starts_with("<html") || start.starts_with("<?xml") ||
         start.starts_with("<head");
}

}  // namespace

std::optional<FileKind> gridded_kind(std::string_view head) {
  if (head.starts_with("CDF\x01") || head.starts_with("CDF\x02") || head.starts_with("CDF\x05"))
    return FileKind::classic_netcdf;
  if (head.starts_with("\x89HDF") || (head.size() > 516 && head.substr(512, 4) == "\x89HDF")) return FileKind::netcdf4;
  // A bulletin header may come before the first message.
  const size_t at = head.find("GRIB");
  if (at != head.npos && at + 7 < head.size() && (head[at + 7] == 1 || head[at + 7] == 2)) return FileKind::grib;
  return std::nullopt;
}

bool is_gridded_suffix(std::string_view suffix) {
  return is_one_of(suffix, {".nc", ".nc4", ".cdf", ".grib", ".grb", ".grib2", ".grb2"});
}

FileKind file_kind(const std::string& path) {
  if (is_opendap(path)) return FileKind::opendap;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status)) {
    if (is_zarr_store(path)) return FileKind::zarr;
    throw DataError("{}: expected a file, found a folder; name its files with a glob such as {}", path,
                    (fs::path(path) / "*.nc").string());
  }
  if (!error && !fs::is_regular_file(status))
    throw DataError("{}: expected a file, found a pipe or device; save the data to a file", path);

  std::string head = unpacked_head(path);
  if (head.empty()) throw DataError("{}: the file is empty; fetch or save it again", path);
  if (head.starts_with("\x93NUMPY")) return FileKind::snapshots;
  if (is_workbook(path, head)) return FileKind::table;
  if (is_archive(head)) return is_zarr_store(path) ? FileKind::zarr : FileKind::archive;
  if (const auto kind = gridded_kind(head)) return *kind;
  for (const Refusal& refusal : refusals)
    if (head.starts_with(refusal.signature)) throw DataError("{}: {}", path, refusal.cause);
  if (is_web_page(head))
    throw DataError("{}: expected data, found an HTML or XML page, as a failed download or a login leaves", path);
  if (is_gridded_suffix(lower_case(fs::path(path).extension().string())))
    throw DataError("{}: the name says NetCDF or GRIB, but the file starts with '{}'; it is damaged or misnamed", path,
                    excerpt(head));
  if (lower_case(path).ends_with(".npy"))
    throw DataError("{}: the name says NumPy, but the file starts with '{}'; save it with numpy.save", path,
                    excerpt(head));
  std::erase(head, '\0');  // so that the tags show in UTF-16 too
  return head.find("xmlns:cpt") < 8 || head.find("cpt:nfields") != head.npos ? FileKind::cpt : FileKind::table;
}

}  // namespace eofcast::io
