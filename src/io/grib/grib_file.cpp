#include "io/grib/grib_file.hpp"

#include <eccodes.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/support_files.hpp"

namespace eofcast::io {
namespace {

std::recursive_mutex library_mutex;
/// For the library's callback, which has no context.
std::string current_path;

void start_library() {
  codes_context* context = codes_context_get_default();
  if (const std::string& folder = support_files().grib_definitions; !folder.empty())
    codes_context_set_definitions_path(context, folder.c_str());
  // Left alone, the library prints, and aborts on some damaged messages.
  codes_context_set_logging_proc(context, [](const codes_context*, int, const char*) {});
  codes_set_codes_assertion_failed_proc([](const char* what) {
    throw DataError("{}: a GRIB message is damaged ({}); fetch the file again", current_path, what);
  });
}

/// GRIB 2 may repeat its sections, with one data section for each field. The library shows only the first.
size_t count_fields(const codes_handle* message) {
  constexpr size_t first_section = 16, section_head = 5, data_section = 7;
  const void* start = nullptr;
  size_t size = 0, fields = 0;
  codes_get_message(message, &start, &size);
  const auto* bytes = static_cast<const unsigned char*>(start);
  for (size_t at = first_section; at + section_head <= size;) {
    size_t length = 0;
    for (size_t i = 0; i < 4; ++i) length = 256 * length + bytes[at + i];
    if (bytes[at + 4] == data_section) ++fields;
    at += std::max(length, section_head);
  }
  return fields;
}

}  // namespace

GribFile::GribFile(const std::string& path)
    : lock_(library_mutex),
      path_(path),
      file_(std::fopen(path.c_str(), "rb"), std::fclose),
      message_(nullptr, codes_handle_delete) {
  if (!file_) throw DataError("{}: cannot open the file", path);
  current_path = path;
  static std::once_flag started;
  std::call_once(started, start_library);
}

bool GribFile::next() {
  int status = 0;
  message_.reset(codes_handle_new_from_file(nullptr, file_.get(), PRODUCT_GRIB, &status));
  if (status == CODES_PREMATURE_END_OF_FILE)
    throw DataError("{}: the file is truncated within a GRIB message; fetch it again", path_);
  if (status != 0)
    throw DataError("{}: a GRIB message is damaged ({}); fetch the file again", path_, codes_get_error_message(status));
  if (const size_t fields = message_ && whole("edition") == 2 ? count_fields(message_.get()) : 1; fields > 1)
    throw DataError(
        "{}: the GRIB 2 message of {} holds {} fields, and such multi-field messages are not read; split them with "
        "`grib_copy IN OUT` from ecCodes",
        path_, text("shortName"), fields);
  return message_ != nullptr;
}

void GribFile::go_to(long offset) {
  if (std::fseek(file_.get(), offset, SEEK_SET) != 0 || !next())
    throw DataError("{}: the file changed while it was read; run again", path_);
}

std::string GribFile::text(const char* key) const {
  std::array<char, 1024> buffer{};
  size_t length = buffer.size();
  const std::string value = codes_get_string(message_.get(), key, buffer.data(), &length) == 0 ? buffer.data() : "";
  return value == "unknown" || value == "~" ? "" : value;
}

std::optional<double> GribFile::number(const char* key) const {
  double value = 0;
  if (codes_get_double(message_.get(), key, &value) != 0 || value == CODES_MISSING_DOUBLE) return std::nullopt;
  return value;
}

long GribFile::whole(const char* key, long absent) const {
  long value = 0;
  return codes_get_long(message_.get(), key, &value) == 0 && value != CODES_MISSING_LONG ? value : absent;
}

std::vector<double> GribFile::numbers(const char* key) const {
  const auto points = static_cast<double>(whole("numberOfDataPoints"));
  require_at_most(points, most_cells, "cells", path_);
  require_memory(4 * points * sizeof(double), path_);
  size_t count = 0;
  int status = codes_get_size(message_.get(), key, &count);
  require_memory(static_cast<double>(count) * sizeof(double), path_);
  std::vector<double> values(status == 0 ? count : 0);
  if (status == 0) status = codes_get_double_array(message_.get(), key, values.data(), &count);
  if (status != 0)
    throw DataError("{}: cannot decode the {} of a {} grid ({})", path_, key, text("gridType"),
                    codes_get_error_message(status));
  return values;
}

void GribFile::set(const char* key, double value) { codes_set_double(message_.get(), key, value); }

}  // namespace eofcast::io
