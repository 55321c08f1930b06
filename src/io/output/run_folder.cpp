#include "io/output/run_folder.hpp"

#include <algorithm>
#include <fstream>

#include "core/error.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".eofcast-lock";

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
    if (!lock_.open(name, platform::File::Mode::update)) fail_on(folder_, "write in the folder");
    const platform::File::Lock outcome = lock_.lock();
    if (outcome == platform::File::Lock::taken) continue;
    // Many Lustre and NFS mounts have no locks. The mark in the file then tells of a run on this machine. One on
    // another may have been killed, so it gives way: it checks the mark before it changes anything.
    if (outcome == platform::File::Lock::busy || writer_state(read_text(name)) == Writer::another_process)
      throw Error("{}: another run is using this folder; wait for it, or choose another --out", folder_.string());
  } while (!lock_.has_name(name));
  if (!lock_.truncate(0) || !lock_.write(mark_) || !lock_.flush()) fail_on(folder_, "write in the folder");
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
  fs::remove(drafts_.parent_path(), ignored);
  if (holds_lock()) fs::remove(folder_ / lock_name, ignored);
  if (created_) fs::remove(folder_, ignored);  // only if nothing came of the run
}

Destination RunFolder::draft(const std::string& name) {
  require_lock();
  std::error_code failure;
  if (drafted_.empty()) fs::create_directories(drafts_, failure);
  if (failure) fail_on(path(name), "create the file", failure);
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
  std::error_code failure;
  for (const auto& [name, other] : kept_) {
    fs::rename(path(name), path(other), failure);
    if (failure) fail_on(path(name), "move the file aside", failure);
  }
  if (!notice.empty()) put_in_place(interim);
  for (const std::string& name : outdated) {
    if (std::ranges::count(drafted_, name) == 0) fs::remove(path(name), failure);
    if (failure) fail_on(path(name), "remove the earlier run's file", failure);
  }
  for (const std::string& name : drafted_) put_in_place({drafts_ / name, path(name)});
  flush_to_disk({folder_, folder_});
}

}  // namespace eofcast::io
