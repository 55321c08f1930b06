#include "transform/normals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// A season is dry below this share of the whole target's mean, or below this many millimetres a day.
constexpr double dry_share = 0.05, dry_rate = 0.1;

std::vector<size_t> find_dry_places(const Past& training, const Climatology& climatology, std::optional<double> given) {
  double sum = 0, area = 0;
  for (size_t place = 0; place < climatology.size(); ++place) {
    const double weight = training.space().weight[climatology.locations()[place]];
    sum += weight * climatology.mean()[place];
    area += weight;
  }
  const double usual = std::max(dry_share * sum / area, training.variable().units == "mm/day" ? dry_rate : 0);
  std::vector<size_t> places;
  for (size_t place = 0; place < climatology.size(); ++place)
    if (climatology.mean()[place] < given.value_or(usual)) places.push_back(place);
  return places;
}

/// The last anomaly observed at each place, however old; 0 where there is none.
std::vector<float> last_anomalies(const Climatology& climatology, const Series& series, size_t newest) {
  std::vector<float> last(climatology.size());
  for (size_t place = 0; place < last.size(); ++place)
    last[place] = series.values(newest, climatology.locations()[place]);
  climatology.add(climatology.terms(series.time, newest), 0, -1, last);
  for (size_t place = 0; place < last.size(); ++place) {
    if (!std::isnan(last[place])) continue;
    size_t row = newest;
    while (row > 0 && std::isnan(last[place])) last[place] = series.values(--row, climatology.locations()[place]);
    climatology.add(climatology.terms(series.time, row), place, -1, std::span(last).subspan(place, 1));
    if (std::isnan(last[place])) last[place] = 0;
  }
  return last;
}

Matrix<float> cycle_at(const Climatology& climatology, const TimeAxis& time, size_t row,
                       std::span<const size_t> steps) {
  Matrix<float> cycle(steps.size(), climatology.size());
  for (size_t i = 0; i < steps.size(); ++i) climatology.add(climatology.terms(time, row, steps[i]), 0, 1, cycle.row(i));
  return cycle;
}

Matrix<float> within(const Bounds& bounds, Matrix<float> values) {
  for (size_t row = 0; row < values.rows(); ++row)
    for (size_t i = 0; i < values.columns(); ++i) values(row, i) = bounds.clamp(i, values(row, i));
  return values;
}

void compare_with_training(const Past& record, const Climate& climate, std::span<const size_t> rows, Normals& normals) {
  normals.shift = normals.narrowing = std::vector<float>(climate.size());
  const Anomalies anomalies(record, climate);
  parallel_blocks(climate.size(), location_block, [&](size_t first, size_t count) {
    Matrix<float> values(1, count);
    std::vector<double> sums(count), squares(count), counts(count);
    for (const size_t row : rows) {
      anomalies.read_observed(row, first, values);
      for (size_t i = 0; i < count; ++i) {
        const double value = std::isnan(values(0, i)) ? 0 : values(0, i);
        sums[i] += value;
        squares[i] += value * value;
        counts[i] += std::isnan(values(0, i)) ? 0 : 1;
      }
    }
    for (size_t i = 0; i < count; ++i) {
      const double mean = sums[i] / counts[i];
      const double ratio = (squares[i] - mean * sums[i]) / (counts[i] - 1) / climate.variance[first + i];
      normals.shift[first + i] = static_cast<float>(mean);
      normals.narrowing[first + i] = std::isnormal(ratio) && ratio > 0 ? static_cast<float>(std::sqrt(ratio)) : 1;
    }
  });
}

}  // namespace

Normals Normals::fit(const Past& training, const Climate& climate, const Options& options) {
  Normals normals{
      .climatology = climate.climatology, .bounds = Bounds::fit(training, climate), .variance = climate.variance};
  if (options.seasonal && (normals.bounds.is_amount || options.dry))
    normals.dry_places = find_dry_places(training, climate.climatology, options.dry);

  const Past& record = options.period != nullptr ? *options.record : training;
  std::vector<size_t> rows(training.rows());
  std::iota(rows.begin(), rows.end(), 0);
  if (options.period != nullptr) {
    std::tie(rows, normals.period) = std::tie(options.period->rows, options.period->label);
    if (rows.size() != training.rows() || record.time().stamps[rows.front()] != training.time().stamps.front())
      compare_with_training(record, climate, rows, normals);
  }

  std::vector<double> levels{1.0 / 3, 2.0 / 3};
  for (const double percentile : options.percentiles) levels.push_back(percentile / 100);
  const TimeAxis& time = record.time();
  const bool is_ample = options.stated || options.spi ||
                        static_cast<double>(rows.size() + 1) >= least_table_years * time.steps_per_year();
  if (!NormalTable::suits(time.step) || !(time.step.months == 12 || (is_ample && climate.climatology.has_seasons()))) {
    normals.percentiles = Percentiles::fit(record, climate, normals.bounds, levels, rows);
    return normals;
  }
  if (options.curves) {
    normals.curve_index = levels.size();
    levels.insert(levels.end(), curve_levels.begin(), curve_levels.end());
  }
  if (options.heatwaves) {
    normals.heatwave_index = std::ranges::find(levels, heatwave_level) - levels.begin();
    if (normals.heatwave_index == levels.size()) levels.push_back(heatwave_level);
  }
  normals.table = NormalTable::fit(record, climate.climatology, normals.bounds, {rows, levels, options.spi});
  return normals;
}

Matrix<float> Normals::centre(const TimeAxis& time, size_t row, std::span<const size_t> steps) const {
  return shift.empty() ? cycle_at(climatology, time, row, steps) : mean(time, row, steps);
}

Matrix<float> Normals::mean(const TimeAxis& time, size_t row, std::span<const size_t> steps) const {
  if (!table) {
    Matrix<float> cycle = cycle_at(climatology, time, row, steps);
    // An amount changes by a share, so that its dry season stays dry.
    for (size_t i = 0; i < steps.size(); ++i)
      for (size_t place = 0; place < shift.size(); ++place) {
        const float usual = climatology.mean()[place];
        cycle(i, place) += shift[place] * (bounds.is_amount_at(place) && usual > 0 ? cycle(i, place) / usual : 1);
      }
    return within(bounds, std::move(cycle));
  }
  Matrix<float> values(steps.size(), climatology.size());
  for (size_t i = 0; i < steps.size(); ++i)
    std::ranges::copy(table->mean(table->slot(time, row, steps[i])), values.row(i).begin());
  return values;
}

Matrix<float> Normals::at_level(size_t level, const TimeAxis& time, size_t row, std::span<const size_t> steps) const {
  Matrix<float> values =
      table ? Matrix<float>(steps.size(), climatology.size()) : cycle_at(climatology, time, row, steps);
  for (size_t i = 0; i < steps.size(); ++i) {
    if (table) std::ranges::copy(table->quantile(level, table->slot(time, row, steps[i])), values.row(i).begin());
    if (percentiles) percentiles->add(level, time.phase(row, steps[i]), values.row(i));
  }
  return within(bounds, std::move(values));
}

Reference Normals::reference(const Series& series, size_t row, std::span<const size_t> steps) const {
  const TimeAxis& time = series.time;
  const Matrix<float> normal = cycle_at(climatology, time, row, steps);
  Reference reference{normal, normal, at_level(0, time, row, steps), at_level(1, time, row, steps),
                      mean(time, row, steps)};
  const std::vector<float> last =
      steps.front() > 0 ? last_anomalies(climatology, series, row) : std::vector<float>(normal.columns());
  // A bound that the last observation has crossed is none.
  std::vector<float> floor = bounds.lower, ceiling = bounds.upper;
  for (size_t place = 0; place < last.size(); ++place) {
    const float value = series.values(row, climatology.locations()[place]);
    if (value < floor[place] - bounds.slack[place]) floor[place] = -HUGE_VALF;
    if (value > ceiling[place] + bounds.slack[place]) ceiling[place] = HUGE_VALF;
  }
  for (size_t lead = 0; lead < steps.size(); ++lead) {
    const std::span<float> lower = reference.lower_tercile.row(lead), upper = reference.upper_tercile.row(lead);
    add_scaled(reference.persistence.row(lead), 1, last);
    for (const std::span<float> values : {reference.climatology.row(lead), reference.persistence.row(lead)})
      for (size_t i = 0; i < values.size(); ++i) values[i] = std::min(std::max(values[i], floor[i]), ceiling[i]);
    for (size_t i = 0; i < lower.size(); ++i) {
      // Terciles mean nothing where a third of all values are the same: no rain, or the freezing point.
      const float rounding = 1e-5F * (std::abs(upper[i]) + std::abs(normal(lead, i)));
      if (!(upper[i] - lower[i] > rounding) || lower[i] <= bounds.lower[i] + rounding ||
          upper[i] >= bounds.upper[i] - rounding)
        lower[i] = upper[i] = missing_value;
    }
    for (const size_t place : dry_places) lower[place] = upper[place] = missing_value;
  }
  for (Matrix<float>* part : {&reference.climatology, &reference.persistence, &reference.lower_tercile,
                              &reference.upper_tercile, &reference.normal})
    *part = climatology.on_locations(std::move(*part), series.space.size());
  return reference;
}

Archive Normals::save() const {
  Archive archive;
  archive.put_child("climatology", climatology.save());
  archive.put_child("bounds", bounds.save());
  archive.put_counts("dry_places", dry_places);
  archive.put("variance", variance);
  archive.put("period", period);
  if (table) archive.put_child("table", table->save());
  if (percentiles) archive.put_child("percentiles", percentiles->save());
  archive.put("shift", shift);
  archive.put("narrowing", narrowing);
  archive.put_count("curve_index", curve_index);
  archive.put_count("heatwave_index", heatwave_index);
  if (of_boxes) archive.put_child("of_boxes", of_boxes->save());
  return archive;
}

Normals Normals::load(const Archive& archive) {
  const auto floats = [&](const char* name) { return archive.get<std::vector<float>>(name); };
  Normals normals{.climatology = Climatology::load(archive.child("climatology")),
                  .bounds = Bounds::load(archive.child("bounds")),
                  .dry_places = archive.counts("dry_places"),
                  .variance = floats("variance"),
                  .period = archive.get<std::string>("period"),
                  .shift = floats("shift"),
                  .narrowing = floats("narrowing"),
                  .curve_index = archive.count("curve_index"),
                  .heatwave_index = archive.count("heatwave_index")};
  if (archive.has("table"))
    normals.table = NormalTable::load(archive.child("table"));
  else
    normals.percentiles = Percentiles::load(archive.child("percentiles"));
  if (archive.has("of_boxes")) normals.of_boxes = std::make_shared<const Normals>(load(archive.child("of_boxes")));
  require_intact(!normals.table || normals.table->places() == normals.climatology.size());
  return normals;
}

}  // namespace eofcast
