#include "study/products.hpp"

#include <numeric>

#include "study/heatwaves.hpp"

namespace eofcast {
namespace {

constexpr double lower_level = 0.1, upper_level = 0.9;
/// A forecast that leaves this share of the variance is taken to have no skill, as a few dozen cases cannot tell.
constexpr float no_skill = 0.8F;

// A sample's percentiles stray from those of the distribution fitted to it, and a forecast that knew only that much
// would seem to have skill. So the less the forecast explains, the more its chances are read at the percentiles of
// its own climatological distribution, which give a normal forecast the climatological chances.
Matrix<float> chance_above_level(const Prospect& prospect, const Distribution& climate, size_t index, double level) {
  const Normals& normals = prospect.normals;
  Matrix<float> threshold = normals.at_level(index, prospect.record.time, prospect.row, prospect.steps());
  // Hundreds of days lie behind each value of a pooled table, and a heatwave is defined by the value itself.
  if (!(normals.table && normals.table->is_pooled() && index >= 2)) {
    const Matrix<float> fitted = climate.quantile(level);
    for (size_t i = 0; i < threshold.flat().size(); ++i)
      threshold.data()[i] +=
          std::min(1.0F, prospect.unexplained.data()[i] / no_skill) * (fitted.data()[i] - threshold.data()[i]);
  }
  return prospect.located(prospect.distribution.chance_above(std::move(threshold)));
}

void add_chances(const Prospect& prospect, Forecast& forecast) {
  const Distribution& distribution = prospect.distribution;
  const Normals& normals = prospect.normals;
  Distribution climate{normals.centre(prospect.record.time, prospect.row, prospect.steps()), prospect.climate_scale,
                       distribution.bounds, distribution.usual, distribution.shapes};
  if (prospect.is_climatology) climate.mean = distribution.mean;
  for (size_t lead = 0; !prospect.is_climatology && lead < forecast.leads(); ++lead)
    for (size_t place = 0; place < normals.narrowing.size(); ++place)
      climate.scale(lead, place) *= normals.narrowing[place];

  std::vector<Matrix<float>>& terciles = forecast.terciles;
  terciles = {chance_above_level(prospect, climate, 0, 1.0 / 3),
              {forecast.leads(), prospect.record.space.size()},
              chance_above_level(prospect, climate, 1, 2.0 / 3)};
  for (size_t i = 0; i < terciles[0].flat().size(); ++i) {
    // Where there are no terciles, the bound is missing, and so are the chances.
    const float masked = 0 * forecast.reference.lower_tercile.data()[i];
    const float not_below = terciles[0].data()[i] + masked, above = std::min(not_below, terciles[2].data()[i]);
    terciles[0].data()[i] = 1 - not_below;
    terciles[1].data()[i] = not_below - above;
    terciles[2].data()[i] = above;
  }
  for (size_t i = 0; i < forecast.percentiles.size(); ++i)
    forecast.percentile_exceedance.push_back(
        chance_above_level(prospect, climate, 2 + i, forecast.percentiles[i] / 100));
  for (const double threshold : forecast.thresholds)
    forecast.exceedance.push_back(prospect.located(
        distribution.chance_above({forecast.leads(), distribution.mean.columns(), static_cast<float>(threshold)})));
}

Matrix<float> precipitation_index(const Prospect& prospect, const NormalTable& table, double level) {
  Matrix<float> values = prospect.distribution.quantile(level);
  for (size_t lead = 0; lead < values.rows(); ++lead) {
    const size_t slot = table.slot(prospect.record.time, prospect.row, lead + 1);
    for (size_t place = 0; place < values.columns(); ++place)
      values(lead, place) = table.standardised(slot, place, values(lead, place));
  }
  return prospect.located(std::move(values));
}

}  // namespace

std::vector<size_t> Prospect::steps() const {
  std::vector<size_t> steps(distribution.mean.rows());
  std::iota(steps.begin(), steps.end(), 1);
  return steps;
}

Matrix<float> Prospect::located(Matrix<float> values) const {
  return normals.climatology.on_locations(std::move(values), record.space.size());
}

Estimate estimate_of(const Distribution& distribution) {
  Estimate estimate{distribution.mean, distribution.quantile(lower_level), distribution.quantile(upper_level)};
  // A place that is nearly always dry can have its mean above its ninth decile.
  for (size_t i = 0; i < estimate.mean.flat().size(); ++i)
    estimate.upper.data()[i] = std::max(estimate.upper.data()[i], estimate.mean.data()[i]);
  return estimate;
}

Forecast forecast_of(const Prospect& prospect, const ForecastSettings& wanted) {
  Forecast forecast{.field = estimate_of(prospect.distribution),
                    .quantile_levels = wanted.quantiles,
                    .thresholds = wanted.thresholds,
                    .percentiles = wanted.percentiles,
                    .reference = prospect.normals.reference(prospect.record, prospect.row, prospect.steps()),
                    .normal_period = prospect.normals.period};
  for (Matrix<float>* part : {&forecast.field.mean, &forecast.field.lower, &forecast.field.upper})
    *part = prospect.located(std::move(*part));
  if (prospect.normals.climatology.has_tide()) forecast.tide = forecast.reference.climatology;
  add_chances(prospect, forecast);
  for (const double level : wanted.quantiles)
    forecast.quantiles.push_back(prospect.located(prospect.distribution.quantile(level)));
  return forecast;
}

void add_products(const Prospect& prospect, Forecast& forecast) {
  const Normals& normals = prospect.normals;
  if (!normals.table) return;
  for (size_t i = 0; normals.curve_index > 0 && i < curve_levels.size(); ++i) {
    forecast.curve.push_back(prospect.located(prospect.distribution.quantile(curve_levels[i])));
    forecast.normal_curve.push_back(prospect.located(
        normals.at_level(normals.curve_index + i, prospect.record.time, prospect.row, prospect.steps())));
  }
  if (const NormalTable& table = *normals.table; table.has_gamma())
    forecast.spi = {precipitation_index(prospect, table, 0.5), precipitation_index(prospect, table, lower_level),
                    precipitation_index(prospect, table, upper_level)};
  if (normals.heatwave_index > 0) forecast.heatwaves = heatwaves_of(prospect);
}

}  // namespace eofcast
