#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <utility>

#include "core/platform.hpp"

namespace eofcast::platform {
namespace {

int open_flags(File::Mode mode) {
  switch (mode) {
    case File::Mode::read:
      break;
    case File::Mode::replace:
      return O_WRONLY | O_CREAT | O_TRUNC;
    case File::Mode::append:
      return O_WRONLY | O_CREAT | O_APPEND;
    case File::Mode::update:
      return O_RDWR | O_CREAT;
    case File::Mode::create_private:
      return O_WRONLY | O_CREAT | O_EXCL;
  }
  return O_RDONLY;
}

File::Lock try_lock(int handle, int kind) {
  if (flock(handle, kind | LOCK_NB) == 0) return File::Lock::taken;
  return errno == EWOULDBLOCK ? File::Lock::busy : File::Lock::unsupported;
}

std::string stamp(const std::string& path, timespec stat::*time) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return {};
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, (file.*time).tv_sec, (file.*time).tv_nsec);
}

std::string without_wildcards(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("*?[]{}\\").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

}  // namespace

std::error_code last_error() { return {errno == EDQUOT ? ENOSPC : errno, std::generic_category()}; }

bool File::open(const std::string& path, Mode mode) {
  close();
  handle_ = ::open(path.c_str(), open_flags(mode) | O_CLOEXEC, mode == Mode::create_private ? 0600 : 0666);
  return is_open();
}

bool File::open_unique(std::string& path) {
  close();
  path += "XXXXXX";
  handle_ = mkostemp(path.data(), O_CLOEXEC);
  return is_open();
}

bool File::close() { return !is_open() || ::close(std::exchange(handle_, -1)) == 0; }

bool File::read_to_end(std::string& bytes) const {
  std::array<char, 1 << 16> block{};
  while (const ssize_t count = read(handle_, block.data(), block.size())) {
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.append(block.data(), count);
  }
  return true;
}

bool File::read_at(std::size_t offset, std::span<char> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(handle_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

bool File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(handle_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool File::truncate(std::size_t size) const { return ftruncate(handle_, static_cast<off_t>(size)) == 0; }

// EINVAL: this file system has nothing to flush.
bool File::flush() const { return fsync(handle_) == 0 || errno == EINVAL; }

File::Lock File::lock() const { return try_lock(handle_, LOCK_EX); }
File::Lock File::lock_shared() const { return try_lock(handle_, LOCK_SH); }

bool File::has_name(const std::string& path) const {
  struct stat opened {};
  struct stat named {};
  return fstat(handle_, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

std::string file_identity(const std::string& path) { return stamp(path, &stat::st_mtim); }
std::string file_revision(const std::string& path) { return stamp(path, &stat::st_ctim); }

bool name_matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

void sort_naturally(std::vector<std::string>& names) {
  std::ranges::sort(names, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
}

std::vector<std::string> matching_paths(const std::string& folder, const std::string& pattern) {
  glob_t found{};
  glob((std::filesystem::path(without_wildcards(folder)) / pattern).c_str(), GLOB_BRACE | GLOB_TILDE | GLOB_NOSORT,
       nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  sort_naturally(paths);
  return paths;
}

}  // namespace eofcast::platform
