#include "io/part.hpp"

#include <algorithm>
#include <cmath>

#include "io/text.hpp"

namespace eofcast::io {
namespace {

class MemoryReader : public SlabReader {
 public:
  MemoryReader(std::shared_ptr<const Matrix<float>> values, size_t columns, size_t levels)
      : values_(std::move(values)), columns_(columns), levels_(levels) {}

  Chunk chunk() const override { return {}; }

  void read(const Slab& slab, std::span<float> values) override {
    float* out = values.data();
    for (size_t step = slab.steps.first; step < slab.steps.end; ++step)
      for (size_t row = slab.rows.first; row < slab.rows.end; ++row)
        out = std::copy_n(&(*values_)(step * levels_ + slab.level, row * columns_ + slab.columns.first),
                          slab.columns.size(), out);
  }

 private:
  std::shared_ptr<const Matrix<float>> values_;
  size_t columns_, levels_;
};

bool same_numbers(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b, [](double p, double q) { return p == q || (std::isnan(p) && std::isnan(q)); });
}

}  // namespace

Layout Layout::of_stations(std::vector<std::string> names) {
  const size_t count = names.size();
  return {.kind = Kind::stations, .columns = count, .names = std::move(names)};
}

Layout Layout::of_grid(Axis latitude, Axis longitude) {
  latitude.units = "degrees_north";
  longitude.units = "degrees_east";
  const size_t rows = latitude.values.size(), columns = longitude.values.size();
  return {Kind::regular, rows, columns, std::move(latitude), std::move(longitude)};
}

bool same_layout(const Layout& a, const Layout& b) {
  return a.kind == b.kind && a.rows == b.rows && a.names == b.names && same_numbers(a.y.values, b.y.values) &&
         same_numbers(a.x.values, b.x.values) && same_numbers(a.latitude, b.latitude) &&
         same_numbers(a.longitude, b.longitude);
}

std::function<std::unique_ptr<SlabReader>()> reader_of(std::shared_ptr<const Matrix<float>> values, size_t columns,
                                                       size_t levels) {
  return
      [values = std::move(values), columns, levels] { return std::make_unique<MemoryReader>(values, columns, levels); };
}

bool same_level(double a, double b) { return std::abs(a - b) <= 1e-4 * std::max(std::abs(a), 1e-2); }

size_t level_index(const std::vector<double>& levels, double level) {
  const auto found = std::ranges::find_if(levels, [&](double value) { return same_level(value, level); });
  return found == levels.end() ? none : static_cast<size_t>(found - levels.begin());
}

int preliminary_signs_in(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::vector<std::string_view> words = split(lower, " /_.,-()");
  // OISST's title is cut short, to "... - Inter".
  int signs = lower.ends_with("- inter");
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view before = i > 0 ? words[i - 1] : "";
    signs += is_one_of(words[i], {"preliminary", "prelim", "provisional", "nrt", "era5t"}) ||
             (words[i] == "interim" && before != "era") || (words[i] == "real" && before == "near");
  }
  return signs;
}

void add_notes(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  for (const std::string& note : more)
    if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
}

}  // namespace eofcast::io
