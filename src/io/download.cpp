#include "io/download.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "core/random.hpp"
#include "io/file_kind.hpp"
#include "io/http.hpp"
#include "io/netcdf_file.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on_disk(const fs::path& path, int cause) {
  throw Error("{}: cannot write to the cache ({}); free some space, or set XDG_CACHE_HOME to another folder",
              path.string(), cause == ENOSPC ? "the disk is full" : std::generic_category().message(cause));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int number() const { return number_; }

 private:
  int number_;
};

/// A file that has no name until it is whole, so that not even a kill leaves a part of it. NFS cannot do that; there
/// it has a hidden name from the start, which the next attempt reuses.
class Arrival {
 public:
  explicit Arrival(const fs::path& folder) : path_(folder / ".arriving"), file_(create(folder)) {
    if (file_.number() < 0) fail_on_disk(folder, errno);
  }
  Arrival(const Arrival&) = delete;
  Arrival& operator=(const Arrival&) = delete;
  ~Arrival() { unlink(path_.c_str()); }

  int descriptor() const { return file_.number(); }

  const fs::path& finish() const {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor());
    if (fsync(descriptor()) != 0 ||
        (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) != 0 && !fs::exists(path_)))
      fail_on_disk(path_, errno);
    return path_;
  }

 private:
  int create(const fs::path& folder) const {
    unlink(path_.c_str());
    const int unnamed = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    return unnamed >= 0 ? unnamed : open(path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  }

  fs::path path_;
  Descriptor file_;
};

fs::path cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache == '/') return fs::path(cache) / "eofcast";
  if (const char* home = std::getenv("HOME"); home && *home) return fs::path(home) / ".cache" / "eofcast";
  throw Error("there is no folder for downloads; set XDG_CACHE_HOME or HOME");
}

std::string file_name(const std::string& shown_url) {
  std::string name = shown_url.substr(shown_url.rfind('/') + 1, 150);
  std::ranges::replace_if(
      name, [](char c) { return !is_digit(c) && !is_letter(c) && c != '.' && c != '-'; }, '_');
  return name.empty() || name.front() == '.' ? "data" + name : name;
}

/// What the server said of the cached copy; nothing if the copy is not as it arrived.
Response remembered(const fs::path& record, const fs::path& copy) {
  Response response;
  std::ifstream file(record);
  std::getline(std::getline(std::getline(file, response.tag), response.modified), response.length);
  std::error_code error;
  return std::to_string(fs::file_size(copy, error)) == response.length ? response : Response{};
}

/// Equal dates, not If-Modified-Since, since a file may be replaced by one with an older date.
bool unchanged_by_date(const std::string& url, const Response& known, Monitor& monitor) {
  if (!known.tag.empty() || known.modified.empty()) return false;
  const Response now = transfer({url}, monitor);
  return now.failure.empty() && now.modified == known.modified && now.length == known.length;
}

/// A server that states no length can end early unnoticed, and one that wants a login sends a page.
void check_content(const std::string& path, const std::string& shown_url) {
  try {
    const FileKind kind = file_kind(path);
    if (kind == FileKind::classic_netcdf || kind == FileKind::netcdf4) NetcdfFile::open(path);
  } catch (const DataError& error) {
    throw DataError("{}{}", shown_url, std::string_view(error.what()).substr(path.size()));
  }
}

}  // namespace

bool is_url(const std::string& text) {
  const size_t end = text.find("://");
  return end != text.npos && end > 0 &&
         std::ranges::all_of(text.substr(0, end), [](char c) { return is_letter(c) || is_digit(c); });
}

std::string public_url(const std::string& url) {
  const size_t host = url.find("://") + 3, at = url.substr(0, url.find('/', host)).rfind('@');
  const std::string plain = at == url.npos ? url : url.substr(0, host) + url.substr(at + 1);
  return plain.substr(0, plain.find_first_of("?#"));
}

std::string fetch(const std::string& url, Monitor& monitor) {
  const std::string shown_url = public_url(url), name = file_name(shown_url);
  if (!is_one_of(lower_case(url.substr(0, url.find(':'))), {"https", "http"}))
    throw UsageError("{}: expected an HTTPS address; download the file and give its path", shown_url);
  const fs::path folder = cache_folder() / fmt::format("{:016x}", Random(0).fork(url).bits());
  const fs::path copy = folder / name, record = folder / ".version";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_on_disk(folder, error.value());
  const Descriptor turn(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  while (flock(turn.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {  // another run is fetching it
    monitor.check();
    usleep(100'000);
  }

  const Response known = remembered(record, copy);
  if (unchanged_by_date(url, known, monitor)) return copy;
  const Arrival arrival(folder);
  const Response response = transfer({url, arrival.descriptor(), known.tag, name}, monitor);
  if (response.write_error != 0) fail_on_disk(copy, response.write_error);
  if (response.status == 304 && !known.tag.empty()) return copy;
  if (!response.failure.empty() || response.status != 200)
    throw DataError("{}: cannot download the file ({}){}", shown_url,
                    response.failure.empty() ? fmt::format("status {}", response.status) : response.failure,
                    known.length.empty() ? "" : "; an earlier copy, which may be out of date, is " + copy.string());
  const fs::path& whole = arrival.finish();
  check_content(whole, shown_url);
  fs::remove(record, error);
  fs::rename(whole, copy, error);
  if (error) fail_on_disk(copy, error.value());
  std::ofstream(record) << response.tag << '\n' << response.modified << '\n' << fs::file_size(copy) << '\n';
  return copy;
}

}  // namespace eofcast::io
