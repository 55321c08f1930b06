#include "io/snapshots/npy_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>

#include "core/error.hpp"
#include "io/container/container.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

template <class T>
double npy_value(const char* bytes, bool swapped) {
  std::array<char, sizeof(T)> own{};
  swapped ? std::reverse_copy(bytes, bytes + sizeof(T), own.data()) : std::copy_n(bytes, sizeof(T), own.data());
  return static_cast<double>(std::bit_cast<T>(own));
}

struct NpyType {
  std::string_view code;
  size_t bytes;
  double (*read)(const char*, bool);
};

template <class T>
constexpr NpyType npy_type(std::string_view code) {
  return {code, sizeof(T), npy_value<T>};
}

constexpr std::array npy_types{
    npy_type<float>("f4"),         npy_type<double>("f8"),        npy_type<std::int8_t>("i1"),
    npy_type<std::int16_t>("i2"),  npy_type<std::int32_t>("i4"),  npy_type<std::int64_t>("i8"),
    npy_type<std::uint8_t>("u1"),  npy_type<std::uint16_t>("u2"), npy_type<std::uint32_t>("u4"),
    npy_type<std::uint64_t>("u8"), npy_type<std::uint8_t>("b1")};

struct NpyHeader {
  const NpyType* type = nullptr;
  bool swapped = false, fortran_order = false;
  std::vector<size_t> shape;
};

[[noreturn]] void refuse_npy(const std::string& path, std::string_view cause) {
  throw DataError("{}: the .npy file is damaged ({}); save it again with numpy.save", path, cause);
}

/// The header is a Python dict. This gives what follows one of its keys.
std::string_view after_npy_key(std::string_view header, std::string_view key, const std::string& path) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse_npy(path, fmt::format("its header has no {}", key));
  return trim(header.substr(colon + 1));
}

NpyHeader parse_npy_header(std::string_view text, const std::string& path) {
  NpyHeader header{.fortran_order = after_npy_key(text, "fortran_order", path).starts_with("True")};
  const std::string_view descr = after_npy_key(text, "descr", path);
  const std::string_view code = descr.size() > 4 && descr[4] == descr[0] ? descr.substr(2, 2) : "";
  header.type = std::ranges::find(npy_types, code, &NpyType::code);
  if (header.type == npy_types.end())
    throw DataError(
        "{}: expected an array of integers, or of floats of 32 or 64 bits, found the type {}; save it with "
        "astype(float), and complex numbers as their two parts along a further axis",
        path, excerpt(descr.substr(0, descr.find(','))));
  header.swapped = descr[1] == (std::endian::native == std::endian::little ? '>' : '<');

  const std::string_view shape = after_npy_key(text, "shape", path);
  for (const std::string_view word : split(shape.substr(0, shape.find(')')), "(, L")) {
    const std::optional<int> length = to_count(word);
    if (!length) refuse_npy(path, "its shape cannot be read");
    header.shape.push_back(*length);
  }
  if (header.shape.empty() || std::ranges::count(header.shape, 0) > 0)
    throw DataError("{}: expected an array with values along its first axis, found the shape {}", path,
                    shape_text(header.shape));
  return header;
}

NpyHeader read_npy_header(std::istream& file, const std::string& path) {
  constexpr size_t longest_header = 1 << 16;
  // Six bytes of signature, and two of version.
  std::array<char, 8> start{};
  file.read(start.data(), start.size());
  if (start[6] < 1 || start[6] > 3) refuse_npy(path, "its version is not 1, 2 or 3");
  size_t length = 0;
  for (int byte = 0; byte < (start[6] == 1 ? 2 : 4); ++byte)
    length |= static_cast<size_t>(file.get() & 0xff) << (8 * byte);
  std::string text(std::min(length, longest_header), ' ');
  if (length > longest_header || !file.read(text.data(), std::ssize(text))) refuse_npy(path, "its header is cut short");
  return parse_npy_header(text, path);
}

/// Where, with the last axis varying fastest, a value belongs that was stored with the first varying fastest.
size_t from_fortran_order(size_t position, const std::vector<size_t>& shape) {
  size_t index = 0;
  for (const size_t length : shape) {
    index = index * length + position % length;
    position /= length;
  }
  return index;
}

/// How much of what varies is lost when values are held in single precision.
class RoundingLoss {
 public:
  explicit RoundingLoss(size_t points) : first_(points, missing_value) {}

  void add(size_t point, double value) {
    if (std::isnan(first_[point])) first_[point] = value;
    swing_ = std::max(swing_, std::abs(value - first_[point]));
    rounding_ = std::max(rounding_, std::abs(value - static_cast<float>(value)) * (value != first_[point] ? 1 : 0));
  }

  void check(const std::string& path) const {
    constexpr double most_lost = 0.01;
    if (rounding_ <= most_lost * swing_) return;
    throw DataError(
        "{}: its values vary by {:.2g}, but are so far from zero that single precision would round them by {:.2g}; "
        "subtract "
        "their mean before saving them",
        path, swing_, rounding_);
  }

 private:
  std::vector<double> first_;
  double swing_ = 0, rounding_ = 0;
};

}  // namespace

std::string shape_text(const std::vector<size_t>& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

NpyArray read_npy(const std::string& path) {
  const PlainFile plain(path);
  std::ifstream file(plain.path(), std::ios::binary);
  const NpyHeader header = read_npy_header(file, path);
  const size_t width = header.type->bytes;
  double values = 1;
  for (const size_t length : header.shape) values *= static_cast<double>(length);
  const double stored =
      static_cast<double>(std::filesystem::file_size(plain.path())) - static_cast<double>(file.tellg());
  // Saving twice to one open file leaves a second array, which must not be lost in silence.
  if (stored != values * static_cast<double>(width))
    refuse_npy(path, fmt::format("the shape {} needs {:.0f} bytes, but it holds {:.0f}", shape_text(header.shape),
                                 values * static_cast<double>(width), stored));
  require_memory(3 * values * sizeof(float), path);

  const auto count = static_cast<size_t>(values);
  NpyArray array{header.shape, Matrix<float>(header.shape[0], count / header.shape[0])};
  RoundingLoss loss(array.values.columns());
  constexpr size_t block = 1 << 14;
  std::vector<char> bytes(block * width);
  for (size_t first = 0; first < count; first += block) {
    const size_t some = std::min(block, count - first);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(some * width))) refuse_npy(path, "it is cut short");
    for (size_t i = 0; i < some; ++i) {
      const double value = header.type->read(&bytes[i * width], header.swapped);
      const size_t index = header.fortran_order ? from_fortran_order(first + i, header.shape) : first + i;
      const bool finite = std::abs(value) <= std::numeric_limits<float>::max();
      array.values.data()[index] = finite ? static_cast<float>(value) : missing_value;
      if (finite) loss.add(index % array.values.columns(), value);
    }
  }
  loss.check(path);
  return array;
}

}  // namespace eofcast::io
