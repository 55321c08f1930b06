#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/output/files.hpp"

namespace eofcast::io {

/// A folder whose results are replaced together or not at all. It is locked while this object lives. Files are
/// drafted out of sight, and until `commit` the folder shows what it did before.
class RunFolder {
 public:
  explicit RunFolder(const std::string& path);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  /// Where a file is once it is committed.
  std::string path(const std::string& name) const { return folder_ / name; }
  Destination draft(const std::string& name);
  /// The files drafted so far, in order.
  const std::vector<std::string>& drafted() const { return drafted_; }

  /// Has `commit` keep a file under another name, which it returns, in place of replacing or removing it.
  std::string keep(const std::string& name);
  /// Moves the drafts into place in order, and removes whichever of `outdated` has no draft. Meanwhile, and so after a
  /// kill, the file of the last draft holds `notice`, if there is one.
  void commit(const std::vector<std::string>& outdated, const std::string& notice = {});

 private:
  void lock();
  bool holds_lock() const;
  void require_lock() const;

  std::string mark_ = writer_mark();
  std::filesystem::path folder_, drafts_;
  bool created_ = false;
  platform::File lock_;
  std::vector<std::string> drafted_;
  /// Old and new names.
  std::vector<std::pair<std::string, std::string>> kept_;
};

}  // namespace eofcast::io
