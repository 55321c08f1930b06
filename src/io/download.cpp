#include "io/download.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/http.hpp"
#include "io/netcdf_file.hpp"
#include "io/output/checksum.hpp"
#include "io/output/files.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on_disk(const fs::path& path, std::error_code cause) {
  throw Error("{}: cannot write to the cache ({}); free some space, or set XDG_CACHE_HOME to another folder",
              path.string(), cause == std::errc::no_space_on_device ? "the disk is full" : cause.message());
}

fs::path cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache == '/') return fs::path(cache) / "eofcast";
  if (const char* home = std::getenv("HOME"); home && *home) return fs::path(home) / ".cache" / "eofcast";
  throw Error("there is no folder for downloads; set XDG_CACHE_HOME or HOME");
}

/// Outputs name the copy, so its folder owes nothing to the password, and gives nothing of the query away.
std::string folder_name(const std::string& url) {
  const std::string named = public_url(url) + url.substr(std::min(url.find('?'), url.size()));
  Checksum checksum;
  checksum.add(std::as_bytes(std::span(named)));
  return checksum.finish().substr(0, 16);
}

std::string file_name(const std::string& shown_url) {
  std::string name = shown_url.substr(shown_url.rfind('/') + 1, 150);
  std::ranges::replace_if(
      name, [](char c) { return !is_digit(c) && !is_letter(c) && c != '.' && c != '-'; }, '_');
  return name.empty() || name.front() == '.' ? "data" + name : name;
}

/// What the server said of the cached copy; nothing if it said that of another, as when two runs fetched at once.
Response remembered(const fs::path& record, const fs::path& copy) {
  Response response;
  std::string arrived;
  std::ifstream file(record);
  for (std::string* line : {&response.tag, &response.modified, &response.length, &arrived}) std::getline(file, *line);
  return !arrived.empty() && arrived == platform::file_identity(copy) ? response : Response{};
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

std::string public_url(const std::string& address, std::string_view mark) {
  if (!is_url(address)) return address;
  const size_t start = address.find("://") + 3;
  std::string_view rest = std::string_view(address).substr(start);
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  size_t at = authority.rfind('@');
  // A password with a raw / ? or # cuts the host short, and leaves it a port that is no number.
  const std::string_view host = authority.substr(at + 1), port = host.substr(std::min(host.rfind(':'), host.size()));
  if (!host.ends_with(']') && port.find_first_not_of(":0123456789") != port.npos) at = rest.rfind('@');
  rest.remove_prefix(at + 1);
  const bool marked = !mark.empty();
  return fmt::format("{}{}{}{}", address.substr(0, start), marked && at != rest.npos ? fmt::format("{}@", mark) : "",
                     rest.substr(0, rest.find_first_of("?#")),
                     marked && rest.find('?') != rest.npos ? fmt::format("?{}", mark) : "");
}

std::string fetch(const std::string& url, Monitor& monitor) {
  const std::string shown_url = public_url(url), name = file_name(shown_url);
  if (!is_one_of(lower_case(url.substr(0, url.find(':'))), {"https", "http"}))
    throw UsageError("{}: expected an HTTPS address; download the file and give its path", shown_url);
  const fs::path folder = cache_folder() / folder_name(url);
  const fs::path copy = folder / name, record = folder / ".version";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_on_disk(folder, error);
  platform::File turn;
  turn.open(folder, platform::File::Mode::read);
  // Waiting for another run only saves a download. Where there are no locks, each fetches a draft of its own.
  while (turn.lock() == platform::File::Lock::busy) {
    monitor.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }

  const Response known = remembered(record, copy);
  if (unchanged_by_date(url, known, monitor)) return copy;
  Replacement arrival(copy);
  const std::string& draft = arrival.draft().path;
  platform::File file;
  if (!file.open(draft, platform::File::Mode::create_private)) fail_on_disk(folder, platform::last_error());
  const Response response = transfer({url, &file, known.tag, name}, monitor);
  if (response.write_error) fail_on_disk(copy, response.write_error);
  if (response.status == 304 && !known.tag.empty()) return copy;
  if (!response.failure.empty() || response.status != 200)
    throw DataError(
        "{}: cannot download the file ({}){}{}", shown_url,
        response.failure.empty() ? fmt::format("status {}", response.status) : response.failure,
        response.status == 401 || response.status == 403 ? "; if it needs a login, put that in ~/.netrc" : "",
        fs::exists(copy, error) ? "; an earlier copy, which may be out of date, is " + copy.string() : "");
  flush_to_disk(arrival.draft());
  check_content(draft, shown_url);
  Replacement version(record);
  write_text(version.draft(), fmt::format("{}\n{}\n{}\n{}\n", response.tag, response.modified, response.length,
                                          platform::file_identity(draft)));
  arrival.commit();
  version.commit();
  return copy;
}

}  // namespace eofcast::io
