#include "io/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "io/container/container.hpp"
#include "io/limits.hpp"

namespace eofcast::io {

std::string read_text_file(const std::string& path, const std::string& encoding) {
  const PlainFile plain(path);
  const size_t size = std::filesystem::file_size(plain.path());
  require_at_most(static_cast<double>(size), most_table_bytes, "bytes of text", path);
  constexpr double memory_per_byte = 20;  // the text, its cells and their values
  require_memory(memory_per_byte * static_cast<double>(size), path);
  std::string bytes(size, '\0');
  if (!std::ifstream(plain.path(), std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    throw DataError("{}: cannot read the file", path);
  return decoded_text(std::move(bytes), encoding, path);
}

std::string decoded_text(std::string bytes, const std::string& encoding, const std::string& path) {
  const size_t size = bytes.size();
  const std::string name = encoding.empty() ? "UTF-8" : encoding;
  iconv_t converter = iconv_open("UTF-8", name.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw UsageError("`encoding`: expected a name such as UTF-16, CP1252 or GB18030, found '{}'", name);
  std::string text((encoding.empty() ? 1 : 4) * size, '\0');
  char *in = bytes.data(), *out = text.data();
  size_t in_left = size, out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0 || text.find('\0') != text.npos)
    throw DataError(
        "{}, line {}: this is not {} text; save the file as UTF-8, or name its `encoding`, such as CP1252 "
        "or UTF-16",
        path, std::count(text.begin(), std::ranges::find(text, '\0'), '\n') + 1, name);
  if (text.starts_with("\ufeff")) text.erase(0, 3);
  return text;
}

}  // namespace eofcast::io
