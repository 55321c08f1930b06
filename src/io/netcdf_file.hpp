#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace eofcast::io {

/// An open NetCDF file. netCDF-C is not thread-safe, so each holds one process-wide recursive lock until it closes:
/// open, use and close a file on one thread. A failure is a `DataError` when reading and an `Error` when writing.
class NetcdfFile {
 public:
  /// Stands for a variable's id to reach the file's own attributes.
  static constexpr int global = -1;

  /// For reading a file, which may be compressed, or an OPeNDAP dataset. Names the cause if it is absent, empty,
  /// truncated or a web page.
  static NetcdfFile open(const std::string& path);
  /// A new NetCDF-4 file, in place of any at `path`. Messages call it `shown_as`, if that is given.
  static NetcdfFile create(const std::string& path, const std::string& shown_as = {});

  NetcdfFile(NetcdfFile&& other) noexcept;
  NetcdfFile& operator=(NetcdfFile&&) = delete;
  ~NetcdfFile();

  /// For calls to the library, whose status goes to `check`.
  int id() const { return group_ >= 0 ? group_ : id_; }
  /// From now on, variables and attributes are those of a group.
  void enter(int group) const { group_ = group; }
  const std::string& path() const { return path_; }
  /// Throws unless `status` is success. `action` completes "cannot ...", as in "write sst".
  void check(int status, std::string_view action) const;
  /// A writer must call this, since a full disk may show only here and the destructor cannot throw.
  void close();

  int variable_count() const;
  std::optional<int> find_variable(const std::string& name) const;
  std::string variable_name(int variable) const;
  bool is_numeric(int variable) const;
  std::vector<int> dimensions(int variable) const;
  std::string dimension_name(int dimension) const;
  size_t dimension_length(int dimension) const;
  /// A text attribute; empty if there is none.
  std::string text(int variable, const std::string& attribute) const;
  /// A numeric attribute; empty if there is none.
  std::vector<double> numbers(int variable, const std::string& attribute) const;
  /// A whole variable, as stored: neither unpacked nor masked.
  std::vector<double> values(int variable) const;
  /// A whole variable of strings, or of characters along its last dimension.
  std::vector<std::string> strings(int variable) const;

 private:
  NetcdfFile(std::string path, bool writing);
  size_t element_count(int variable) const;

  std::unique_lock<std::recursive_mutex> lock_;
  std::string path_;
  bool writing_;
  int id_ = -1;
  mutable int group_ = -1;
};

}  // namespace eofcast::io
