#include "io/netcdf/netcdf_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "io/missing_codes.hpp"
#include "io/netcdf/packing.hpp"

namespace eofcast::io {
namespace {

using Use = NetcdfReading::Use;

class NetcdfReader : public SlabReader {
 public:
  explicit NetcdfReader(NetcdfReading reading)
      : reading_(std::move(reading)),
        file_(open_arrays(reading_.path)),
        variable_(file_->find_variable(reading_.reference).value_or(ArrayFile::global)) {
    if (variable_ == ArrayFile::global || file_->dimensions(variable_).size() != reading_.uses.size())
      throw DataError("{}: the file changed while it was read; run again", reading_.path);
    packing_ = Packing::of(*file_, variable_);
    read_chunking();
    choose_codes();
  }

  Chunk chunk() const override { return chunk_; }

  void read(const Slab& slab, std::span<float> values) override {
    read_version(slab, reading_.versions.front(), values);
    for (const size_t version : std::span(reading_.versions).subspan(1)) {
      std::vector<float> other(values.size());
      read_version(slab, version, other);
      for (size_t i = 0; i < values.size(); ++i)
        if (std::isnan(values[i])) values[i] = other[i];
    }
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    const std::string& name = reading_.variable.name;
    if (out_of_range_)
      notes.push_back(fmt::format("Values of {} outside its valid range are treated as missing.", name));
    for (const float code : codes_seen_)
      notes.push_back(
          fmt::format("The value {:g} in {} is treated as missing, though the file does not declare it.", code, name));
    return notes;
  }

 private:
  size_t length(Use use) const {
    const auto found = std::ranges::find(reading_.uses, use);
    return found == reading_.uses.end() ? 1 : reading_.lengths[found - reading_.uses.begin()];
  }

  void read_chunking() {
    std::vector<size_t> sides = file_->chunks(variable_);
    if (sides.empty() && !reading_.uses.empty()) {
      sides.resize(reading_.uses.size(), 1);
      sides.back() = std::max<size_t>(1, reading_.lengths.back());
    }
    for (size_t i = 0; i < sides.size(); ++i) {
      if (reading_.uses[i] == Use::step) chunk_.steps = sides[i];
      if (reading_.uses[i] == Use::row) chunk_.rows = sides[i];
      if (reading_.uses[i] == Use::column) chunk_.columns = sides[i];
    }
  }

  /// Undeclared codes are judged on the file's first step, so that no later value changes an earlier one.
  void choose_codes() {
    for (const double code : reading_.missing) {
      codes_.push_back(static_cast<float>(code));
      if (packing_.scale != 1 || packing_.offset != 0) packing_.fills.push_back(code);
    }
    if (!reading_.missing.empty()) return;
    if (!packing_.declares_fill && length(Use::step) > 0) {
      const size_t columns = std::min(length(Use::column), chunk_.steps > 64 ? chunk_.columns : size_t{4096});
      const size_t rows = std::min(length(Use::row), chunk_.steps > 64 ? chunk_.rows : size_t{1024});
      std::vector<float> sample(rows * columns);
      read_version({{0, 1}, {0, rows}, {0, columns}}, reading_.versions.front(), sample);
      CodeJudge judge;
      for (const float value : sample) judge.add(value);
      codes_ = judge.codes();
      // A station's first value says too little of its range to rule out 999.
      std::erase_if(codes_, [&](float code) { return code > -999 && std::ranges::count(sample, code) < 3; });
    }
  }

  void read_version(const Slab& slab, size_t version, std::span<float> values) {
    const size_t rank = reading_.uses.size();
    std::vector<size_t> start(rank), count(rank, 1);
    size_t level = slab.level, stride = 1;
    Chunk strides{0, 0, 0};
    for (size_t i = rank; i-- > 0;) {
      const auto span = [&](IndexRange range, size_t& own_stride) {
        std::tie(start[i], count[i], own_stride) = std::tuple(range.first, range.size(), stride);
        stride *= range.size();
      };
      if (reading_.uses[i] == Use::step) span(slab.steps, strides.steps);
      if (reading_.uses[i] == Use::row) span(slab.rows, strides.rows);
      if (reading_.uses[i] == Use::column) span(slab.columns, strides.columns);
      if (reading_.uses[i] == Use::version) start[i] = version;
      if (reading_.uses[i] == Use::level)
        start[i] = std::exchange(level, level / reading_.lengths[i]) % reading_.lengths[i];
    }
    if (packing_.fits_float) {
      read_as(floats_, start, count, slab, strides, values);
    } else {
      read_as(doubles_, start, count, slab, strides, values);
    }
    drop_codes(values);
  }

  template <class T>
  void read_as(std::vector<T>& stored, const std::vector<size_t>& start, const std::vector<size_t>& count,
               const Slab& slab, Chunk strides, std::span<float> values) {
    stored.resize(values.size());
    file_->read(variable_, start.data(), count.data(), std::span(stored));
    mask(std::span(stored));
    const double scale = packing_.scale, offset = packing_.offset;
    float* out = values.data();
    for (size_t step = 0; step < slab.steps.size(); ++step) {
      for (size_t row = 0; row < slab.rows.size(); ++row, out += slab.columns.size()) {
        const T* in = stored.data() + step * strides.steps + row * strides.rows;
        for (size_t i = 0; i < slab.columns.size(); ++i) {
          const double value = in[i * strides.columns] * scale + offset;
          out[i] = std::abs(value) < absurd_value ? static_cast<float>(value) : missing_value;
        }
      }
    }
  }

  template <class T>
  void mask(std::span<T> stored) {
    if (const auto wrap = static_cast<T>(packing_.wrap); wrap != 0)
      for (T& value : stored) value = value < 0 ? value + wrap : value;
    for (const double exact : packing_.fills) {
      if (!(std::abs(exact) <= std::numeric_limits<T>::max())) continue;
      const auto fill = static_cast<T>(exact);
      for (T& value : stored) value = value == fill ? missing_value : value;
    }
    if (std::isinf(packing_.least) && std::isinf(packing_.most)) return;
    for (T& value : stored) {
      if (!(value < packing_.least || value > packing_.most)) continue;
      value = missing_value;
      out_of_range_ = true;
    }
  }

  void drop_codes(std::span<float> values) {
    float smallest = absurd_value;
    for (const float code : codes_) smallest = std::min(smallest, std::abs(code));
    if (codes_.empty()) return;
    for (float& value : values) {
      if (!(std::abs(value) >= smallest) || std::ranges::find(codes_, value) == codes_.end()) continue;
      if (reading_.missing.empty() && std::ranges::find(codes_seen_, value) == codes_seen_.end())
        codes_seen_.push_back(value);
      value = missing_value;
    }
  }

  NetcdfReading reading_;
  std::unique_ptr<ArrayFile> file_;
  int variable_;
  Packing packing_;
  Chunk chunk_;
  std::vector<float> codes_, codes_seen_, floats_;
  std::vector<double> doubles_;
  bool out_of_range_ = false;
};

}  // namespace

std::unique_ptr<SlabReader> open_reader(const NetcdfReading& reading) {
  return std::make_unique<NetcdfReader>(reading);
}

}  // namespace eofcast::io
