#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/platform.hpp"

namespace eofcast::io {

/// The files of a zip or tar archive, or the one file, with an empty name, that a compressed file holds. They are
/// unpacked to a temporary file that has no name, so that not even a kill leaves it behind.
class Container {
 public:
  /// The last few stay unpacked. Throws a `DataError` if it is damaged, or unpacks to more than the limits allow.
  static std::shared_ptr<const Container> of_archive(const std::string& path) { return open(path, true); }
  static std::shared_ptr<const Container> of_compressed(const std::string& path) { return open(path, false); }

  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  /// Sorted.
  std::vector<std::string> names() const;
  bool has(const std::string& name) const { return members_.contains(name); }
  size_t size(const std::string& name) const { return members_.at(name).size; }
  /// As much of the range as the file has.
  std::string read(const std::string& name, size_t offset = 0, size_t length = SIZE_MAX) const;

 private:
  struct ByteRange {
    size_t offset = 0, size = 0;
  };

  static std::shared_ptr<const Container> open(const std::string& path, bool archive);
  explicit Container(std::string path);
  void unpack_gzip(const std::string& source);
  void unpack_other(const std::string& source, bool archive);
  template <class Read>
  void add(const std::string& name, Read read);

  std::string path_;
  platform::File store_;
  size_t size_ = 0;
  std::map<std::string, ByteRange> members_;
};

/// Judged by a file's first bytes.
bool is_archive(std::string_view head);

/// The first bytes of a file, as it is once unpacked. A path may go on into an archive, as data.zip/2020.nc.gz does.
std::string unpacked_head(const std::string& path);

/// Such a path as a file that a library can open: the file itself, or an unpacked copy that is unlinked with this.
class PlainFile {
 public:
  explicit PlainFile(const std::string& path);
  PlainFile(const PlainFile&) = delete;
  PlainFile& operator=(const PlainFile&) = delete;
  ~PlainFile();

  const std::string& path() const { return path_; }

 private:
  friend class Container;
  PlainFile(const std::string& path, bool decompress);

  std::string path_;
  bool is_copy_ = false;
};

}  // namespace eofcast::io
