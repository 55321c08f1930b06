#include "transform/normals.hpp"

#include <algorithm>
#include <cmath>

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

}  // namespace

Normals Normals::fit(const Past& training, const Climate& climate, const Options& options) {
  std::vector<double> levels{1.0 / 3, 2.0 / 3};
  for (const double percentile : options.percentiles) levels.push_back(percentile / 100);
  const Bounds bounds = Bounds::fit(training, climate);
  Normals normals{climate.climatology, Percentiles::fit(training, climate, bounds, levels), bounds};
  if (options.seasonal && (normals.bounds.is_amount || options.dry))
    normals.dry_places = find_dry_places(training, climate.climatology, options.dry);
  return normals;
}

Matrix<float> Normals::at_level(size_t level, Case issue, Matrix<float> normal) const {
  for (size_t lead = 0; lead < normal.rows(); ++lead) {
    percentiles.add(level, issue.target().time.phase(issue.row, lead + 1), normal.row(lead));
    for (size_t i = 0; i < normal.columns(); ++i) normal(lead, i) = bounds.clamp(i, normal(lead, i));
  }
  return normal;
}

Reference Normals::reference(const Series& series, size_t row, std::span<const size_t> steps) const {
  Matrix<float> normal(steps.size(), climatology.size());
  for (size_t lead = 0; lead < steps.size(); ++lead)
    climatology.add(climatology.terms(series.time, row, steps[lead]), 0, 1, normal.row(lead));
  Reference reference{normal, normal, normal, normal};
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
    percentiles.add(0, series.time.phase(row, steps[lead]), lower);
    percentiles.add(1, series.time.phase(row, steps[lead]), upper);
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
  for (Matrix<float>* part :
       {&reference.climatology, &reference.persistence, &reference.lower_tercile, &reference.upper_tercile})
    *part = climatology.on_locations(std::move(*part), series.space.size());
  return reference;
}

Archive Normals::save() const {
  Archive archive;
  archive.put_child("climatology", climatology.save());
  archive.put_child("percentiles", percentiles.save());
  archive.put_child("bounds", bounds.save());
  archive.put_counts("dry_places", dry_places);
  return archive;
}

Normals Normals::load(const Archive& archive) {
  return {Climatology::load(archive.child("climatology")), Percentiles::load(archive.child("percentiles")),
          Bounds::load(archive.child("bounds")), archive.counts("dry_places")};
}

}  // namespace eofcast
