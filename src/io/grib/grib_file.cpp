#include "io/grib/grib_file.hpp"

#include <eccodes.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/container/container.hpp"
#include "io/limits.hpp"
#include "io/support_files.hpp"

namespace eofcast::io {
namespace {

std::recursive_mutex eccodes_mutex;
/// For the library's callback, which has no context.
std::string current_path;

void start_library() {
  codes_context* context = codes_context_get_default();
  if (const std::string& folder = support_files().grib_definitions; !folder.empty())
    codes_context_set_definitions_path(context, folder.c_str());
  // Left alone, the library prints, and aborts on some damaged messages.
  grib_context_set_logging_proc(context, [](const codes_context*, int, const char*) {});
  codes_set_codes_assertion_failed_proc([](const char* what) {
    throw DataError("{}: a GRIB message is damaged ({}); fetch the file again", current_path, what);
  });
}

/// GRIB 2 may repeat its sections, with a data section closing each field, and the library then shows only the first.
/// Its own mode for such messages is process-wide and cannot seek. Returns a whole message for each field, or none if
/// there is only one.
std::vector<std::string> split_fields(const codes_handle* message) {
  constexpr size_t indicator_size = 16, section_head = 5, bitmap_section = 6, data_section = 7;
  constexpr char own_bitmap = 0, earlier_bitmap = '\xfe';
  const void* start = nullptr;
  size_t size = 0;
  codes_get_message(message, &start, &size);
  const std::string_view bytes(static_cast<const char*>(start), size), end_mark = "7777";
  std::array<std::string_view, data_section + 1> latest{bytes.substr(0, indicator_size)};
  std::string_view bitmap;
  std::vector<std::string> fields;
  for (size_t at = indicator_size; at + section_head + end_mark.size() <= size;) {
    size_t length = 0;
    for (const char byte : bytes.substr(at, 4)) length = 256 * length + static_cast<unsigned char>(byte);
    const size_t number = static_cast<unsigned char>(bytes[at + 4]);
    if (length < section_head || length > size - end_mark.size() - at || number == 0 || number > data_section)
      throw DataError("{}: a GRIB message is damaged (its sections do not add up); fetch the file again", current_path);
    std::string_view& section = latest[number] = bytes.substr(at, length);
    at += length;
    if (number == bitmap_section && length > section_head) {
      if (section[section_head] == own_bitmap) bitmap = section;
      if (section[section_head] == earlier_bitmap && !bitmap.empty()) section = bitmap;
    }
    if (number != data_section || (fields.empty() && at + end_mark.size() == size)) continue;
    require_memory(static_cast<double>(size), current_path);
    std::string& field = fields.emplace_back(fmt::format("{}{}", fmt::join(latest, ""), end_mark));
    for (size_t i = 0; i < 8; ++i) field[indicator_size - 1 - i] = static_cast<char>(field.size() >> (8 * i));
  }
  return fields;
}

}  // namespace

GribFile::GribFile(const std::string& path)
    : lock_(eccodes_mutex),
      path_(path),
      file_(std::fopen(PlainFile(path).path().c_str(), "rb"), std::fclose),
      message_(nullptr, codes_handle_delete) {
  if (!file_) throw DataError("{}: cannot open the file", path);
  current_path = path;
  static std::once_flag started;
  std::call_once(started, start_library);
}

bool GribFile::next() {
  if (position_.field + 1 < fields_.size()) {
    open_field(position_.field + 1);
    return true;
  }
  int status = 0;
  message_.reset(codes_handle_new_from_file(nullptr, file_.get(), PRODUCT_GRIB, &status));
  if (status == CODES_PREMATURE_END_OF_FILE)
    throw DataError("{}: the file is truncated within a GRIB message; fetch it again", path_);
  if (status != 0)
    throw DataError("{}: a GRIB message is damaged ({}); fetch the file again", path_, codes_get_error_message(status));
  fields_.clear();
  if (!message_) return false;
  position_ = {whole("offset"), 0};
  if (whole("edition") == 2) fields_ = split_fields(message_.get());
  if (!fields_.empty()) open_field(0);
  return true;
}

void GribFile::open_field(size_t field) {
  position_.field = field;
  message_.reset(codes_handle_new_from_message_copy(nullptr, fields_[field].data(), fields_[field].size()));
  if (!message_) throw DataError("{}: a field of a GRIB message is damaged; fetch the file again", path_);
}

void GribFile::go_to(GribPosition position) {
  fields_.clear();
  if (std::fseek(file_.get(), position.offset, SEEK_SET) != 0 || !next() ||
      position.field >= std::max<size_t>(1, fields_.size()))
    throw DataError("{}: the file changed while it was read; run again", path_);
  if (position.field > 0) open_field(position.field);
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
