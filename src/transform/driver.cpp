#include "transform/driver.hpp"

#include <algorithm>
#include <map>

#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// The index of the value of an axis that lies within half a cell of a position, if any.
size_t cell_along(const std::vector<double>& axis, double position, bool circular) {
  const double reach = axis.size() > 1 ? (axis.back() - axis.front()) / static_cast<double>(axis.size() - 1) / 2 : 0;
  if (circular) position -= 360 * std::floor((position - axis.front() + reach) / 360);
  size_t index = std::ranges::lower_bound(axis, position) - axis.begin();
  if (index == axis.size() || (index > 0 && position - axis[index - 1] <= axis[index] - position)) --index;
  return std::abs(axis[index] - position) <= 1.1 * reach + 1e-4 ? index : Neighbours::none;
}

std::vector<size_t> nearest_places(const Space& predictor, const Space& target) {
  std::vector<size_t> nearest(target.size(), Neighbours::none);
  const auto find_cell = [&](size_t cell) {
    const auto found = std::ranges::lower_bound(predictor.cells, cell);
    return found != predictor.cells.end() && *found == cell ? static_cast<size_t>(found - predictor.cells.begin())
                                                            : Neighbours::none;
  };
  if (!predictor.is_grid()) {
    std::map<std::string, size_t> places;
    for (size_t place = 0; place < predictor.size(); ++place) places[predictor.names[place]] = place;
    for (size_t place = 0; place < target.names.size(); ++place) {
      if (places.contains(target.names[place])) nearest[place] = places[target.names[place]];
    }
  } else if (!predictor.grid.curvilinear()) {
    for (size_t place = 0; place < target.latitude.size(); ++place) {
      const size_t row = cell_along(predictor.grid.y.values, target.latitude[place], false);
      const size_t column = cell_along(predictor.grid.x.values, target.longitude[place], true);
      if (row != Neighbours::none && column != Neighbours::none)
        nearest[place] = find_cell(row * predictor.grid.columns() + column);
    }
  } else if (predictor.grid.rows() == target.grid.rows() && predictor.grid.columns() == target.grid.columns()) {
    for (size_t place = 0; place < target.size(); ++place) nearest[place] = find_cell(target.cells[place]);
  }
  if (std::ranges::all_of(nearest, [](size_t place) { return place == Neighbours::none; })) nearest.clear();
  return nearest;
}

}  // namespace

Driver Driver::fit(const Past& training, const Space& target, bool cycle) {
  Driver driver{.climate = Climate::fit(training, cycle)};
  if (driver.climate.size() == 0) return driver;
  const Space space = training.space().subset(driver.climate.climatology.locations());
  for (const float variance : driver.climate.variance)
    driver.gain.push_back(space.is_grid() || variance == 0 ? 1 : 1 / std::sqrt(variance));
  const Anomalies anomalies(training, driver.climate);
  const auto fill = [&](size_t first, View<float> block) {
    anomalies.read(0, first, block);
    for (size_t row = 0; row < block.rows(); ++row)
      for (size_t i = 0; i < block.columns(); ++i) block(row, i) *= driver.gain[first + i];
  };
  driver.pod = Pod::fit(ColumnSource{training.rows(), space.size(), fill}, space.weight, {.modes = most_indices});
  driver.nearest = nearest_places(space, target);
  return driver;
}

Archive Driver::save() const {
  Archive archive;
  archive.put_child("climate", climate.save());
  archive.put("gain", gain);
  archive.put_child("pod", pod.save());
  archive.put_counts("nearest", nearest);
  return archive;
}

Driver Driver::load(const Archive& archive) {
  return {Climate::load(archive.child("climate")), archive.get<std::vector<float>>("gain"),
          Pod::load(archive.child("pod")), archive.counts("nearest")};
}

size_t rows_due(const TimeAxis& predictor, Instant instant, Calendar calendar) {
  if (calendar != predictor.calendar) {
    Date date = to_date(instant, calendar);
    date.day = std::min(date.day, days_in_month(date.year, date.month, predictor.calendar));
    instant = to_instant(date, predictor.calendar);
  }
  const size_t known = predictor.rows_known_at(instant);
  if (known == 0 || known < predictor.size()) return known;
  // Beyond the memory of gap filling, all overdue rows are alike.
  size_t overdue = 0;
  while (overdue <= Anomalies::gap_memory && predictor.period_after(known - 1, overdue + 1).end <= instant) ++overdue;
  return known + overdue;
}

DriverReader::DriverReader(const Driver& driver, const Series& series)
    : driver_(&driver),
      time_(&series.time),
      anomalies_(Past(series), driver.climate),
      field_(1, driver.climate.size()),
      indices_(1, driver.indices()) {}

void DriverReader::read(Period period, Calendar calendar, std::span<float> indices, std::span<float> local) {
  const size_t end = rows_due(*time_, period.end, calendar);
  const size_t first = end == 0 ? 0 : std::min(end - 1, rows_due(*time_, period.start, calendar));
  if (held_ != std::pair(first, end) && !field_.empty()) {
    held_ = {first, end};
    std::ranges::fill(field_.flat(), 0);
    for (size_t row = first; row < end; ++row)
      add_scaled(field_.flat(), 1 / static_cast<float>(end - first), anomalies_.row(row));
    for (size_t place = 0; place < field_.columns(); ++place) field_(0, place) *= driver_->gain[place];
    indices_ = driver_->pod.encode(field_);
  }
  std::ranges::copy(indices_.flat(), indices.begin());
  for (size_t place = 0; place < driver_->nearest.size(); ++place)
    local[place] = driver_->nearest[place] == Neighbours::none ? 0 : field_(0, driver_->nearest[place]);
}

}  // namespace eofcast
