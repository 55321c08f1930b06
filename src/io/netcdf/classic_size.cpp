#include "io/netcdf/classic_size.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <vector>

#include "core/error.hpp"

namespace eofcast::io {
namespace {

double padded(double bytes) { return 4 * std::ceil(bytes / 4); }

/// Walks the header of the formats CDF-1, CDF-2 and CDF-5. Sizes are doubles so that a damaged one cannot overflow.
class Header {
 public:
  Header(const std::string& file, std::string path)
      : path_(std::move(path)),
        file_(file, std::ios::binary),
        size_(static_cast<double>(std::filesystem::file_size(file))) {
    version_ = static_cast<int>(word(4) & 0xff);
  }

  double file_size() const { return size_; }
  std::uint64_t count() { return word(version_ == 5 ? 8 : 4); }
  double offset() { return static_cast<double>(word(version_ == 1 ? 4 : 8)); }
  void skip_name() { skip(static_cast<double>(count())); }

  /// A file written as a stream leaves the number of records open.
  double records() {
    const std::uint64_t value = count();
    return value == UINT32_MAX || value == UINT64_MAX ? 0 : static_cast<double>(value);
  }

  std::uint64_t list_length() {
    word(4);
    return count();
  }

  double type_size() {
    constexpr std::array<double, 12> sizes = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const std::uint64_t type = word(4);
    if (type == 0 || type >= sizes.size()) fail();
    return sizes[type];
  }

  void skip_attributes() {
    for (auto left = list_length(); left > 0; --left) {
      skip_name();
      const double size = type_size();
      skip(size * static_cast<double>(count()));
    }
  }

  [[noreturn]] void fail() const {
    throw DataError("{}: the file is truncated or damaged within its header; fetch it again", path_);
  }

 private:
  std::uint64_t word(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes; ++i) value = value << 8 | static_cast<std::uint8_t>(file_.get());
    if (!file_) fail();
    return value;
  }

  void skip(double bytes) {
    if (bytes > size_) fail();
    file_.ignore(static_cast<std::streamsize>(padded(bytes)));
  }

  std::string path_;
  std::ifstream file_;
  double size_;
  int version_ = 1;
};

struct VariableExtent {
  double begin = 0, bytes = 1;
  bool in_records = false;
};

VariableExtent read_extent(Header& header, const std::vector<double>& lengths) {
  VariableExtent extent;
  header.skip_name();
  for (auto left = header.count(); left > 0; --left) {
    const std::uint64_t dimension = header.count();
    if (dimension >= lengths.size()) header.fail();
    extent.in_records |= lengths[dimension] == 0;
    extent.bytes *= std::max(lengths[dimension], 1.0);
  }
  header.skip_attributes();
  extent.bytes *= header.type_size();
  header.count();  // the stored size, which is wrong above 4 GiB
  extent.begin = header.offset();
  return extent;
}

}  // namespace

void check_classic_size(const std::string& file, const std::string& path) {
  Header header(file, path);
  const double records = header.records();
  std::vector<double> lengths;
  for (auto left = header.list_length(); left > 0; --left) {
    header.skip_name();
    lengths.push_back(static_cast<double>(header.count()));
  }
  header.skip_attributes();
  std::vector<VariableExtent> extents;
  for (auto left = header.list_length(); left > 0; --left) extents.push_back(read_extent(header, lengths));

  // Records are padded, unless they hold a single variable.
  const bool single = std::ranges::count_if(extents, &VariableExtent::in_records) == 1;
  double record_bytes = 0, promised = 0;
  for (const VariableExtent& extent : extents)
    if (extent.in_records) record_bytes += single ? extent.bytes : padded(extent.bytes);
  for (const VariableExtent& extent : extents) {
    if (extent.in_records && records == 0) continue;
    promised = std::max(promised, extent.begin + extent.bytes + (extent.in_records ? (records - 1) * record_bytes : 0));
  }
  if (header.file_size() < promised)
    throw DataError("{}: the file is truncated: its header promises {:.0f} bytes, and it has {:.0f}; fetch it again",
                    path, promised, header.file_size());
}

}  // namespace eofcast::io
