#include "study/steps/references.hpp"

#include <algorithm>
#include <memory>

#include "core/vector_math.hpp"
#include "study/study.hpp"

namespace eofcast {

std::vector<double> percentile_levels(const std::vector<double>& percentiles) {
  std::vector<double> levels{1.0 / 3, 2.0 / 3};
  for (const double percentile : percentiles) levels.push_back(percentile / 100);
  return levels;
}

Matrix<float> on_locations(Matrix<float> values, const Climatology& climatology, size_t locations) {
  if (climatology.size() == locations) return values;
  Matrix<float> result(values.rows(), locations, missing_value);
  for (size_t row = 0; row < values.rows(); ++row)
    for (size_t place = 0; place < values.columns(); ++place)
      result(row, climatology.locations()[place]) = values(row, place);
  return result;
}

Reference make_reference(const Series& series, const Climate& climate, const Percentiles& percentiles, size_t row,
                         std::span<const float> last_observed, const std::vector<size_t>& steps) {
  const Climatology& climatology = climate.climatology;
  Matrix<float> normal(steps.size(), climate.size());
  for (size_t lead = 0; lead < steps.size(); ++lead)
    climatology.add(climatology.terms(series.time, row, steps[lead]), 0, 1, normal.row(lead));
  Reference reference{normal, normal, normal, std::move(normal)};
  const bool rain = climate.is_amount;
  for (size_t lead = 0; lead < steps.size(); ++lead) {
    const double phase = series.time.phase(row, steps[lead]);
    const std::span<float> lower = reference.lower_tercile.row(lead), upper = reference.upper_tercile.row(lead);
    add_scaled(reference.persistence.row(lead), 1, last_observed);
    add_scaled(lower, 1, percentiles.at(0, phase));
    add_scaled(upper, 1, percentiles.at(1, phase));
    for (size_t place = 0; place < lower.size(); ++place) {
      // Terciles mean nothing where a third of all values are the same: no rain, or the freezing point.
      const bool flat = !(upper[place] - lower[place] > 1e-5F * std::abs(upper[place]));
      if (flat || (rain && lower[place] <= 0)) lower[place] = upper[place] = missing_value;
    }
  }
  for (Matrix<float>* part :
       {&reference.climatology, &reference.persistence, &reference.lower_tercile, &reference.upper_tercile}) {
    if (rain)
      std::ranges::replace_if(
          part->flat(), [](float value) { return value < 0; }, 0.0F);
    *part = on_locations(std::move(*part), climatology, series.space.size());
  }
  return reference;
}

std::function<Reference(const Forecast&)> fit_references(const Series& observed, size_t first, size_t end) {
  const TimeAxis& time = observed.time;
  // Another system may stamp a step differently, so a step is also found by the period that holds its time.
  const auto row_at = [&time](Instant instant) {
    const size_t stamped = time.rows_before(instant);
    return stamped < time.size() && time.stamps[stamped] == instant ? stamped : time.rows_known_at(instant);
  };
  // A `Past` starts with its record, so a later period needs a record of its own.
  Series later;
  if (first > 0) {
    later = {observed.variable, time.slice(first, end - first), observed.space,
             Matrix<float>(end - first, observed.space.size())};
    std::copy_n(observed.values.row(first).begin(), later.values.flat().size(), later.values.data());
  }
  const Past training(first > 0 ? later : observed, end - first);
  const auto climate = std::make_shared<const Climate>(Climate::fit(training, true));
  const auto percentiles =
      std::make_shared<const Percentiles>(Percentiles::fit(training, *climate, percentile_levels({})));
  const auto anomalies = std::make_shared<const Anomalies>(Past(observed), *climate);
  return [=, &observed](const Forecast& forecast) {
    const size_t known = std::min(observed.time.rows_before(forecast.init + 1), row_at(forecast.valid_time.front()));
    const size_t row = std::max<size_t>(known, 1) - 1;
    std::vector<size_t> steps;
    for (const Instant valid : forecast.valid_time) steps.push_back(std::max(row_at(valid), row) - row);
    const std::vector<float> last = known > 0 ? anomalies->last_observed(row) : std::vector<float>(climate->size());
    return make_reference(observed, *climate, *percentiles, row, last, steps);
  };
}

}  // namespace eofcast
