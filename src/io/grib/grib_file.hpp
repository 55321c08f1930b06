#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

struct grib_handle;

namespace eofcast::io {

/// A GRIB file, read one message at a time. ecCodes may be built without locks, so each holds a process-wide one.
class GribFile {
 public:
  explicit GribFile(const std::string& path);

  const std::string& path() const { return path_; }
  /// Moves to the next message; false at the end. Throws `DataError` for a truncated or damaged one.
  bool next();
  void go_to(long offset);

  /// Keys of the current message: empty if it lacks them.
  std::string text(const char* key) const;
  std::optional<double> number(const char* key) const;
  long whole(const char* key, long absent = 0) const;
  /// Throws `DataError` if they cannot be decoded.
  std::vector<double> numbers(const char* key) const;
  void set(const char* key, double value);

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<grib_handle, int (*)(grib_handle*)> message_;
};

}  // namespace eofcast::io
