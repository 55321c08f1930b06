#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

struct grib_handle;

namespace eofcast::io {

/// The first byte of a message, and which of its fields.
struct GribPosition {
  long offset = -1;
  size_t field = 0;

  bool exists() const { return offset >= 0; }
};

/// A GRIB file, read one field at a time. ecCodes may be built without locks, so each holds a process-wide one.
class GribFile {
 public:
  explicit GribFile(const std::string& path);

  const std::string& path() const { return path_; }
  /// Moves to the next field; false at the end. Throws `DataError` for a truncated or damaged one.
  bool next();
  GribPosition position() const { return position_; }
  void go_to(GribPosition position);

  /// Keys of the current field: empty if it lacks them.
  std::string text(const char* key) const;
  std::optional<double> number(const char* key) const;
  long whole(const char* key, long absent = 0) const;
  /// Throws `DataError` if they cannot be decoded.
  std::vector<double> numbers(const char* key) const;
  void set(const char* key, double value);

 private:
  void open_field(size_t field);

  std::unique_lock<std::recursive_mutex> lock_;
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<grib_handle, int (*)(grib_handle*)> message_;
  GribPosition position_;
  /// The fields of the current message, if it has several.
  std::vector<std::string> fields_;
};

}  // namespace eofcast::io
