#include "io/container/container.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <list>
#include <mutex>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

constexpr size_t head_size = 1024, block_size = size_t{1} << 18;
constexpr std::string_view gzip_signature = "\x1f\x8b";

bool is_compressed(std::string_view head) {
  const bool bzip2 = head.starts_with("BZh") && head.find("1AY&SY") == 4;
  return bzip2 || head.starts_with(gzip_signature) || head.starts_with("\x1f\x9d") || head.starts_with("\xfd\x37zXZ") ||
         head.starts_with("\x28\xb5\x2f\xfd");
}

[[noreturn]] void fail_on_disk(const std::string& path, std::error_code cause = platform::last_error()) {
  throw Error("{}: cannot unpack the file ({}); set TMPDIR to a folder with more room", path, cause.message());
}

[[noreturn]] void fail_on_data(const std::string& path, const char* cause) {
  throw DataError("{}: cannot unpack the file ({}); it is truncated, damaged or encrypted, so fetch it again", path,
                  cause ? cause : "no cause is given");
}

/// Opens a new file for unpacking `path`, and returns its name.
std::string open_temporary(platform::File& file, const std::string& path) {
  std::error_code error;
  std::string name = fs::temp_directory_path(error) / "eofcast-";
  if (error) fail_on_disk(path, error);
  if (!file.open_unique(name)) fail_on_disk(path);
  return name;
}

void discard(const std::string& temporary) {
  std::error_code ignored;
  fs::remove(temporary, ignored);
}

/// The part of a path that is on disk: all of it, or the archive that it goes on into.
std::string path_on_disk(const std::string& path) {
  std::error_code ignored;
  fs::path outer = path;
  while (outer.has_relative_path() && !fs::exists(outer, ignored)) outer = outer.parent_path();
  return fs::is_regular_file(outer, ignored) ? outer.string() : path;
}

std::string head_on_disk(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw DataError("{}: cannot open the file ({})", path, std::generic_category().message(errno));
  std::string head(head_size, '\0');
  head.resize(file.read(head.data(), head_size).gcount());
  return head;
}

/// Where the bytes of a path are: on disk, or else under a name in a container.
struct Whereabouts {
  std::shared_ptr<const Container> container;
  std::string name, head;
};

Whereabouts locate(const std::string& path, bool decompress) {
  Whereabouts found;
  if (const std::string outer = path_on_disk(path); outer == path) {
    std::error_code ignored;
    if (!fs::exists(path, ignored) && !ignored) throw DataError("{}: no such file", path);
    found.head = head_on_disk(path);
  } else {
    found.name = path.substr(outer.size() + 1);
    if (is_archive(locate(outer, true).head)) found.container = Container::of_archive(outer);
    if (!found.container || !found.container->has(found.name)) throw DataError("{}: no such file", path);
    found.head = found.container->read(found.name, 0, head_size);
  }
  if (!decompress || !is_compressed(found.head)) return found;
  const auto container = Container::of_compressed(path);
  return {container, "", container->read("", 0, head_size)};
}

}  // namespace

bool is_archive(std::string_view head) {
  constexpr size_t tar_signature_at = 257;
  return head.starts_with("PK\x03\x04") || (head.find('\0') < tar_signature_at && head.size() > tar_signature_at &&
                                            head.substr(tar_signature_at).starts_with("ustar"));
}

Container::Container(std::string path) : path_(std::move(path)) { discard(open_temporary(store_, path_)); }

std::shared_ptr<const Container> Container::open(const std::string& path, bool archive) {
  // Enough for a compressed file within a compressed archive, and a mask.
  constexpr size_t most_kept = 4;
  static std::recursive_mutex mutex;
  static std::list<std::pair<std::string, std::shared_ptr<const Container>>> kept;
  const std::lock_guard lock(mutex);

  const std::string key = fmt::format("{} {} {}", archive, platform::file_revision(path_on_disk(path)), path);
  if (const auto known = std::ranges::find(kept, key, [](const auto& entry) { return entry.first; });
      known != kept.end()) {
    kept.splice(kept.begin(), kept, known);
    return known->second;
  }
  const PlainFile source(path, archive);
  const std::shared_ptr<Container> container(new Container(path));
  if (!archive && head_on_disk(source.path()).starts_with(gzip_signature)) {
    container->unpack_gzip(source.path());
  } else {
    container->unpack_other(source.path(), archive);
  }
  kept.emplace_front(key, container);
  if (kept.size() > most_kept) kept.pop_back();
  return container;
}

/// `read` fills a block and returns how much of it, 0 at the end. Declared sizes can lie, so the bytes are counted.
template <class Read>
void Container::add(const std::string& name, Read read) {
  const std::string subject = name.empty() ? path_ : path_ + "/" + name;
  require_at_most(static_cast<double>(members_.size() + 1), most_files, "files", path_);
  ByteRange& extent = members_[name] = {size_, 0};
  std::string block(block_size, '\0');
  double limit = most_table_bytes;
  while (const size_t count = read(block.data(), block.size())) {
    const std::string_view bytes(block.data(), count);
    if (extent.size == 0 && (gridded_kind(bytes) || is_archive(bytes))) limit = most_values * sizeof(double);
    extent.size += count;
    size_ += count;
    if (static_cast<double>(extent.size) > limit)
      throw DataError("{} unpacks to more than the limit of {:.0f} bytes; take a part of the record", subject, limit);
    if (!store_.write(bytes)) fail_on_disk(subject);
  }
}

// libarchive does not check gzip's checksum.
void Container::unpack_gzip(const std::string& source) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(source.c_str(), "rbe"), gzclose);
  if (!file) fail_on_disk(path_);
  // Newer releases of zlib would copy such a file as it is.
  if (gzdirect(file.get()) != 0) fail_on_data(path_, "its header is damaged");
  add("", [&](char* block, size_t size) {
    const int count = gzread(file.get(), block, static_cast<unsigned>(size));
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (count < 0 || status != Z_OK) fail_on_data(path_, status == Z_BUF_ERROR ? "it ends early" : zError(status));
    return static_cast<size_t>(count);
  });
}

void Container::unpack_other(const std::string& source, bool archive) {
  // For names that are not ASCII.
  const auto locale = platform::utf8_locale();
  const std::unique_ptr<struct archive, decltype(&archive_read_free)> file(archive_read_new(), archive_read_free);
  if (archive) {
    archive_read_support_format_zip_seekable(file.get());
    archive_read_support_format_tar(file.get());
  } else {
    for (const auto support :
         {archive_read_support_format_raw, archive_read_support_filter_bzip2, archive_read_support_filter_compress,
          archive_read_support_filter_xz, archive_read_support_filter_zstd})
      support(file.get());
  }
  const auto check = [&](bool fine) {
    if (!fine) fail_on_data(path_, archive_error_string(file.get()));
  };
  check(archive_read_open_filename(file.get(), source.c_str(), block_size) == ARCHIVE_OK);
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(file.get(), &entry)) != ARCHIVE_EOF;) {
    check(status >= ARCHIVE_WARN && archive_entry_pathname(entry));
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const std::string name = fs::path(archive_entry_pathname(entry)).lexically_normal().relative_path();
    add(archive ? name : "", [&](char* block, size_t size) {
      const la_ssize_t count = archive_read_data(file.get(), block, size);
      check(count >= 0);
      return static_cast<size_t>(count);
    });
  }
}

std::vector<std::string> Container::names() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const auto& [name, extent] : members_) names.push_back(name);
  return names;
}

std::string Container::read(const std::string& name, size_t offset, size_t length) const {
  const ByteRange extent = members_.at(name);
  length = std::min(length, extent.size - std::min(offset, extent.size));
  require_memory(static_cast<double>(length), path_);
  std::string bytes(length, '\0');
  if (!store_.read_at(extent.offset + offset, bytes)) fail_on_disk(path_);
  return bytes;
}

std::string unpacked_head(const std::string& path) { return locate(path, true).head; }

PlainFile::PlainFile(const std::string& path) : PlainFile(path, true) {}

PlainFile::PlainFile(const std::string& path, bool decompress) : path_(path) {
  const Whereabouts found = locate(path, decompress);
  if (!found.container) return;
  platform::File copy;
  path_ = open_temporary(copy, path);
  is_copy_ = true;
  bool written = true;
  for (size_t at = 0; written && at < found.container->size(found.name); at += block_size)
    written = copy.write(found.container->read(found.name, at, block_size));
  if (written && copy.close()) return;
  const std::error_code cause = platform::last_error();
  discard(path_);
  fail_on_disk(path, cause);
}

PlainFile::~PlainFile() {
  if (is_copy_) discard(path_);
}

}  // namespace eofcast::io
