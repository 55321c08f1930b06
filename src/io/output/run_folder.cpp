#include "io/output/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "core/error.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".eofcast-lock";

bool still_named(const Descriptor& file, const std::string& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

RunFolder::RunFolder(const std::string& path) : folder_(path), drafts_(folder_ / ".eofcast-drafts" / mark_) {
  std::error_code failure;
  if (path.empty() || (fs::exists(folder_, failure) && !fs::is_directory(folder_, failure)))
    throw UsageError("--out must name a folder; \"{}\" is not one", path);
  if (!fs::exists(folder_, failure)) refuse_other_format(path, Output::folder);
  created_ = fs::create_directories(folder_, failure);
  if (failure) throw Error("{}: cannot create the folder: {}", path, failure.message());
  lock();
  // A killed run leaves its drafts behind.
  fs::remove_all(drafts_.parent_path(), failure);
}

void RunFolder::lock() {
  // The holder removes the file as it leaves, so a lock counts only if the file still has its name.
  const std::string name = path(lock_name);
  do {
    lock_.reset(open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock_.get() < 0) fail_on(folder_, "write in the folder");
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) continue;
    // Many Lustre and NFS mounts have no locks. The mark in the file then tells of a run on this machine. One on
    // another may have been killed, so it gives way: it checks the mark before it changes anything.
    if (errno == EWOULDBLOCK || writer_state(read_text(name)) == Writer::another_process)
      throw Error("{}: another run is using this folder; wait for it, or choose another --out", folder_.string());
  } while (!still_named(lock_, name));
  if (ftruncate(lock_.get(), 0) != 0) fail_on(folder_, "write in the folder");
  lock_.write_all(mark_, folder_);
  flush_to_disk({name, folder_});
}

bool RunFolder::holds_lock() const {
  std::string mark;
  std::getline(std::ifstream(path(lock_name)), mark);
  return mark == mark_;
}

void RunFolder::require_lock() const {
  if (!holds_lock())
    throw Error("{}: another run has taken over this folder; give each run its own --out", folder_.string());
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(drafts_, ignored);
  rmdir(drafts_.parent_path().c_str());
  if (holds_lock()) fs::remove(folder_ / lock_name, ignored);
  if (created_) rmdir(folder_.c_str());  // only if nothing came of the run
}

Destination RunFolder::draft(const std::string& name) {
  require_lock();
  if (drafted_.empty()) mkdir(drafts_.parent_path().c_str(), 0777);
  if (drafted_.empty() && mkdir(drafts_.c_str(), 0777) != 0) fail_on(path(name), "create the file");
  drafted_.push_back(name);
  return {drafts_ / name, path(name)};
}

std::string RunFolder::keep(const std::string& name) {
  std::string other = "kept-" + name;
  for (int copy = 2; fs::exists(fs::symlink_status(path(other))); ++copy) other = fmt::format("kept-{}-{}", copy, name);
  kept_.emplace_back(name, other);
  return other;
}

void RunFolder::commit(const std::vector<std::string>& outdated, const std::string& notice) {
  require_lock();
  // All that can fail for want of space comes before the first change.
  for (const std::string& name : drafted_) flush_to_disk({drafts_ / name, path(name)});
  const Destination interim{drafts_ / ".notice", path(drafted_.back())};
  write_text(interim, notice);
  flush_to_disk(interim);
  for (const auto& [name, other] : kept_)
    if (rename(path(name).c_str(), path(other).c_str()) != 0) fail_on(path(name), "move the file aside");
  if (!notice.empty() && rename(interim.path.c_str(), interim.shown_as.c_str()) != 0)
    fail_on(interim.shown_as, "replace the file");
  for (const std::string& name : outdated)
    if (std::ranges::count(drafted_, name) == 0 && unlink(path(name).c_str()) != 0 && errno != ENOENT)
      fail_on(path(name), "remove the earlier run's file");
  for (const std::string& name : drafted_)
    if (rename((drafts_ / name).c_str(), path(name).c_str()) != 0) fail_on(path(name), "replace the file");
  flush_to_disk({folder_, folder_});
}

}  // namespace eofcast::io
