#include "io/join/sample.hpp"

#include <algorithm>
#include <cmath>

namespace eofcast::io {
namespace {

constexpr size_t window_side = 64;
/// The search takes rows in bands of so many values, and gives up after so many in all.
constexpr size_t band_size = size_t{1} << 18, most_searched = size_t{1} << 25;

IndexRange around(size_t index, size_t side, size_t length) {
  const size_t first = std::min(index - std::min(index, side / 2), length - std::min(length, side));
  return {first, std::min(length, first + side)};
}

}  // namespace

std::vector<float> Window::read(const Part& from, IndexRange steps) const {
  std::vector<float> values(steps.size() * cells());
  if (!values.empty()) from.open()->read({steps, slab.rows, slab.columns}, values);
  return values;
}

Window find_window(const std::vector<Part>& parts) {
  size_t searched = 0;
  std::vector<float> values;
  for (size_t part = 0; part < parts.size() && searched < most_searched; ++part) {
    const Layout& layout = *parts[part].layout;
    const auto reader = parts[part].open();
    const size_t band = std::max<size_t>(1, band_size / layout.columns);
    for (size_t step = 0; step < parts[part].times.stamps.size() && searched < most_searched; ++step) {
      for (size_t row = 0; row < layout.rows; row += band) {
        const Slab slab{{step, step + 1}, {row, std::min(layout.rows, row + band)}, {0, layout.columns}};
        values.resize(slab.size());
        reader->read(slab, values);
        searched += std::max(slab.size(), window_side);
        const auto size = [](float value) { return std::isnan(value) ? 0 : std::abs(value); };
        const auto at = static_cast<size_t>(std::ranges::max_element(values, {}, size) - values.begin());
        if (size(values[at]) == 0) continue;
        const IndexRange rows = around(row + at / layout.columns, window_side, layout.rows);
        return {
            part,
            {slab.steps, rows, around(at % layout.columns, window_side * window_side / rows.size(), layout.columns)}};
      }
    }
  }
  return {};
}

}  // namespace eofcast::io
