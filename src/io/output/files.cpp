#include "io/output/files.hpp"

#include <algorithm>
#include <filesystem>
#include <random>
#include <system_error>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/text.hpp"

namespace eofcast::io {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_prefix = ".eofcast-partial";
/// A draft from another machine that has not grown for so long has no writer.
constexpr std::chrono::hours abandoned_after{24};

/// The start of the marks of this machine.
std::string host_mark() { return fmt::format("@{}@", platform::host_name()); }

void clear_abandoned_drafts(const fs::path& folder) {
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, gone)) {
    const fs::path& draft = entry.path();
    if (!draft.filename().string().starts_with(draft_prefix)) continue;
    const Writer writer = writer_state(draft.filename().string().substr(draft_prefix.size()));
    if (writer == Writer::ended ||
        fs::last_write_time(draft, gone) < fs::file_time_type::clock::now() - abandoned_after)
      fs::remove(draft, gone);
  }
}

}  // namespace

void fail_on(const std::string& file, std::string_view action, std::error_code cause) {
  throw Error("{}: cannot {}: {}", file, action,
              cause == std::errc::no_space_on_device ? "the disk is full" : cause.message());
}

std::string read_text(const std::string& path) {
  platform::File file;
  std::string text;
  if (!file.open(path, platform::File::Mode::read) || !file.read_to_end(text)) fail_on(path, "read the file");
  return text;
}

void write_text(const Destination& file, std::string_view text) {
  platform::File out;
  if (!out.open(file.path, platform::File::Mode::replace)) fail_on(file.shown_as, "create the file");
  if (!out.write(text)) fail_on(file.shown_as, "write the file");
}

void flush_to_disk(const Destination& file) {
  platform::File opened;
  if (!opened.open(file.path, platform::File::Mode::read) || !opened.flush()) fail_on(file.shown_as, "finish writing");
}

void put_in_place(const Destination& file) {
  std::error_code failure;
  fs::rename(file.path, file.shown_as, failure);
  if (failure) fail_on(file.shown_as, "replace the file", failure);
}

void require_room(const Destination& file, double bytes) {
  constexpr double bookkeeping = 1 << 20;
  std::error_code unknown;
  const fs::space_info space = fs::space(fs::absolute(file.path).parent_path(), unknown);
  if (!unknown && space.capacity > 0 && static_cast<double>(space.available) < bytes + bookkeeping)
    throw Error("{}: cannot write the file: the disk is full", file.shown_as);
}

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code absent;
  if (fs::is_directory(output, absent))
    throw UsageError("{}: a file is to be written here, but this is a folder", output);
  if (!fs::exists(output, absent)) return;
  if (!fs::is_regular_file(output, absent))
    throw UsageError("{}: a file is to be written here, but this is a device or a pipe", output);
  for (const std::string& input : inputs)
    if (fs::equivalent(output, input, absent))
      throw UsageError("{} is an input, and the results would overwrite it; choose another --out", output);
}

void refuse_other_format(const std::string& path, Output output) {
  const std::string suffix = lower_case(fs::path(path).extension().string());
  if (output == Output::folder && is_one_of(suffix, {".nc", ".nc4"}))
    throw UsageError("--out {}: this command writes a folder, with the NetCDF files in it; leave out {}", path, suffix);
  if (output == Output::forecast && is_one_of(suffix, {".csv", ".tsv", ".tif", ".tiff"})) return;
  // Any other suffix may be a date or a version.
  if (is_one_of(suffix, {".csv",  ".tsv",  ".txt",  ".json",    ".geojson", ".toml", ".xml",  ".html",  ".htm",
                         ".xls",  ".xlsx", ".ods",  ".parquet", ".feather", ".zarr", ".grib", ".grib2", ".grb",
                         ".grb2", ".tif",  ".tiff", ".shp",     ".gpkg",    ".kml",  ".png",  ".jpg",   ".jpeg",
                         ".svg",  ".pdf",  ".npy",  ".npz",     ".mat",     ".pkl",  ".pt",   ".onnx",  ".gz",
                         ".bz2",  ".xz",   ".zst",  ".zip",     ".tar"}))
    throw UsageError("--out {}: this command writes {}, not {}; {}", path,
                     output == Output::folder   ? "a folder"
                     : output == Output::netcdf ? "NetCDF"
                                                : "NetCDF, CSV, CPT or GeoTIFF",
                     suffix,
                     output == Output::folder ? "leave the suffix out"
                     : output == Output::netcdf
                         ? "end the name in .nc"
                         : "end the name in .nc, .csv, .tsv or .tif, or give --report for a page");
}

std::string writer_mark() {
  return fmt::format("{}{}-{:08x}", host_mark(), platform::process_id(), std::random_device()());
}

Writer writer_state(const std::string& mark) {
  const std::string host = host_mark();
  if (!mark.starts_with(host)) return Writer::elsewhere;
  const long process = std::strtol(mark.c_str() + host.size(), nullptr, 10);
  if (process == platform::process_id()) return Writer::this_process;
  return platform::process_exists(process) ? Writer::another_process : Writer::ended;
}

Replacement::Replacement(const std::string& path) {
  const fs::path target = fs::absolute(path);
  std::error_code failure;
  fs::create_directories(target.parent_path(), failure);
  if (failure) throw Error("{}: cannot create its folder: {}", path, failure.message());
  clear_abandoned_drafts(target.parent_path());
  draft_ = {target.parent_path() / fmt::format("{}{}", draft_prefix, writer_mark()), path};
}

Replacement::~Replacement() {
  std::error_code absent;
  fs::remove(draft_.path, absent);
}

void Replacement::commit() {
  flush_to_disk(draft_);
  put_in_place(draft_);
}

}  // namespace eofcast::io
