#include "io/join/gather.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/join/scan.hpp"
#include "io/limits.hpp"

namespace eofcast::io {
namespace {

/// Gives each location a column of the store when its first value turns up.
class ColumnMap {
 public:
  explicit ColumnMap(size_t locations) : column_of_(locations, unset) {}

  size_t at(size_t location) {
    if (column_of_[location] == unset) column_of_[location] = count_++;
    return column_of_[location];
  }
  size_t find(size_t location) const { return column_of_[location] == unset ? none : column_of_[location]; }
  size_t count() const { return count_; }

 private:
  static constexpr std::uint32_t unset = UINT32_MAX;
  std::vector<std::uint32_t> column_of_;
  std::uint32_t count_ = 0;
};

/// What a pass over the files yields. Columns past `values.columns()` were seen but not stored.
struct Store {
  Matrix<float> values;
  Coverage coverage;
};

Store copy_rows(const ReadingPlan& plan, IndexRange rows, ColumnMap& columns, size_t width, Monitor& monitor) {
  Store store{Matrix<float>(rows.size(), width, missing_value)};
  const auto copy = [&](const Line& line) {
    float* out = store.values.row(line.row - rows.first).data();
    line.for_each([&](size_t i, size_t location) {
      if (const size_t column = columns.at(location); column < width) out[column] = line.values[i];
    });
  };
  store.coverage = scan(plan, rows, copy, monitor);
  return store;
}

struct Sum {
  double total = 0, weight = 0;
};

Store average_rows(const ReadingPlan& plan, const Bins& bins, IndexRange wanted, ColumnMap& columns, size_t width,
                   Monitor& monitor) {
  const IndexRange rows = bins.sources_of(wanted);
  std::vector<size_t> bin_of;
  for (size_t bin = 0; bin < wanted.size(); ++bin)
    bin_of.resize(bins.sources[wanted.first + bin].end - rows.first, bin);
  Matrix<Sum> sums(wanted.size(), width);
  std::vector<bool> seen(rows.size() * width);
  const auto add = [&](const Line& line) {
    if (!rows.contains(line.row)) return;
    const size_t row = line.row - rows.first;
    line.for_each([&](size_t i, size_t location) {
      const size_t column = columns.at(location);
      if (column >= width) return;
      const double weight = line.area ? line.area[i] : 1;
      Sum& sum = sums(bin_of[row], column);
      sum = {sum.total + weight * line.values[i], sum.weight + weight};
      seen[row * width + column] = true;
    });
  };
  // The rows on either side tell whether the record goes on, or is only padded with empty steps.
  const IndexRange around{wanted.first == 0 ? 0 : rows.first,
                          wanted.end < bins.sources.size() ? bins.sources[wanted.end].end : plan.timeline.axis.size()};
  Store store{Matrix<float>(wanted.size(), width, missing_value), scan(plan, around, add, monitor)};

  const IndexRange filled = store.coverage.span();
  for (size_t bin = 0; bin < wanted.size(); ++bin) {
    const IndexRange sources = bins.sources[wanted.first + bin];

    if (sources.end > filled.end || (wanted.first == 0 && sources.first < filled.first)) continue;
    for (size_t column = 0; column < width; ++column) {
      size_t present = 0;
      for (size_t row = sources.first; row < sources.end; ++row) present += seen[(row - rows.first) * width + column];
      if (present > 0 && 3 * present >= 2 * sources.size())
        store.values(bin, column) = static_cast<float>(sums(bin, column).total / sums(bin, column).weight);
    }
  }
  return store;
}

/// How many columns to store. Land must take no room, so a large record is first sampled to see where the sea is.
size_t guess_width(const ReadingPlan& plan, IndexRange rows, double bytes_per_column, ColumnMap& columns,
                   Monitor& monitor) {
  const size_t locations = plan.places.space.size();
  if (bytes_per_column * static_cast<double>(locations) < 32e6) return locations;
  // In a file chunked along time, one step costs as much as a whole chunk of them.
  const size_t depth = plan.parts.back().open()->chunk().steps;
  const size_t samples = std::clamp<size_t>(rows.size() / depth / 16, 1, 7);
  const auto note = [&](const Line& line) { line.for_each([&](size_t, size_t location) { columns.at(location); }); };
  for (size_t sample = 0; sample < samples; ++sample) {
    const size_t row = rows.end - 1 - (2 * sample + 1) * rows.size() / (2 * samples);
    scan(plan, {row, row + 1}, note, monitor);
  }
  return columns.count() == 0 ? locations : std::min(locations, columns.count() + columns.count() / 50 + 16);
}

/// Cuts the empty rows at either end and the empty columns, and puts the others in the order of their locations.
Series compact(const ReadingPlan& plan, const TimeAxis& axis, Matrix<float> store, const ColumnMap& columns) {
  const size_t width = store.columns();
  std::vector<char> used(width);
  IndexRange rows{none, 0};
  for (size_t row = 0; row < store.rows(); ++row) {
    char any = 0;
    for (size_t column = 0; column < width; ++column) {
      const char present = std::isnan(store(row, column)) ? 0 : 1;
      used[column] = static_cast<char>(used[column] | present);
      any = static_cast<char>(any | present);
    }
    if (any) rows = {std::min(rows.first, row), row + 1};
  }
  if (rows.first == none) return {};
  std::vector<size_t> locations, order;
  for (size_t location = 0; location < plan.places.space.size(); ++location) {
    const size_t column = columns.find(location);
    if (column == none || !used[column]) continue;
    locations.push_back(location);
    order.push_back(column);
  }

  std::vector<float> values = std::move(store).release(), line(order.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < order.size(); ++i) line[i] = values[(rows.first + row) * width + order[i]];
    std::ranges::copy(line, values.data() + row * order.size());
  }
  values.resize(rows.size() * order.size());
  if (values.size() * sizeof(float) < 32'000'000) values.shrink_to_fit();
  return {plan.variable, axis.slice(rows.first, rows.size()), plan.places.space.subset(locations),
          Matrix<float>(rows.size(), order.size(), std::move(values)), plan.notes};
}

}  // namespace

Series gather(const ReadingPlan& plan, const Bins& bins, IndexRange wanted, Monitor& monitor) {
  const IndexRange rows = bins.sources_of(wanted);
  const bool averages = bins.averages || !plan.places.placements.front().area.empty();
  const double bytes_per_column = static_cast<double>(wanted.size() * (sizeof(float) + (averages ? sizeof(Sum) : 0))) +
                                  (averages ? static_cast<double>(rows.size()) / 8 : 0);
  require_at_most(static_cast<double>(rows.size()) * static_cast<double>(plan.places.space.size()), most_values,
                  "values to read", plan.subject());
  ColumnMap columns(plan.places.space.size());
  const auto read = [&](size_t width) {
    require_memory(bytes_per_column * static_cast<double>(width),
                   fmt::format("{}: {} steps at {} locations", plan.subject(), wanted.size(), width));
    return averages ? average_rows(plan, bins, wanted, columns, width, monitor)
                    : copy_rows(plan, rows, columns, width, monitor);
  };
  Store store = read(guess_width(plan, rows, bytes_per_column, columns, monitor));
  while (columns.count() > store.values.columns()) {
    store = {};
    store = read(columns.count());
  }

  Series series = compact(plan, bins.axis.slice(wanted.first, wanted.size()), std::move(store.values), columns);
  store.coverage.report(plan.timeline, store.coverage.span(), series.notes);
  return series;
}

}  // namespace eofcast::io
