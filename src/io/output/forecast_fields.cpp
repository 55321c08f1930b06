#include "io/output/forecast_fields.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace eofcast::io {

std::vector<ForecastField> fields_against_normal(const Forecast& forecast, const std::string& units) {
  if (forecast.reference.normal.empty()) return {};
  std::vector<ForecastField> fields{
      {"_anomaly", "forecast less the normal", units, forecast.anomaly()},
      {"_normal", "normal for the time of year", units, forecast.reference.normal},
      {"percent_of_normal", "forecast as a share of the normal", "percent",
       forecast.is_amount ? forecast.percent_of_normal(forecast.field.mean) : Matrix<float>()},
      {"spi", "standardized precipitation index of the median", "1", forecast.spi.mean},
      {"spi_lower", "lower bound of the central 80% interval of the SPI", "1", forecast.spi.lower},
      {"spi_upper", "upper bound of the central 80% interval of the SPI", "1", forecast.spi.upper},
      {"heatwave_threshold", "90th percentile of the normal for the day", units, forecast.heatwaves.threshold},
      {"heatwave_category", "worst category of marine heatwave that is as likely as not; 0 for none", "1",
       forecast.heatwaves.category}};
  std::erase_if(fields, [](const ForecastField& field) { return field.values.empty(); });
  return fields;
}

std::vector<ForecastField> all_fields(const Forecast& forecast, const Variable& variable, bool terciles) {
  const std::string& units = variable.units;
  std::vector<ForecastField> fields{{.units = units, .values = forecast.field.mean},
                                    {.name = "_lower", .units = units, .values = forecast.field.lower},
                                    {.name = "_upper", .units = units, .values = forecast.field.upper}};
  std::ranges::move(fields_against_normal(forecast, units), std::back_inserter(fields));
  const auto add = [&](std::string name, const std::string& own_units, const Matrix<float>& values) {
    fields.push_back({.name = std::move(name), .units = own_units, .values = values});
  };
  if (terciles && !forecast.terciles.empty()) {
    for (size_t i = 0; const char* category : {"below", "normal", "above"})
      add(fmt::format("probability_{}", category), "1", forecast.terciles[i++]);
    add("tercile_bound_lower", units, forecast.reference.lower_tercile);
    add("tercile_bound_upper", units, forecast.reference.upper_tercile);
  }
  for (size_t i = 0; i < forecast.quantiles.size(); ++i)
    add(fmt::format("_quantile_{:g}", forecast.quantile_levels[i]), units, forecast.quantiles[i]);
  for (size_t i = 0; i < forecast.exceedance.size(); ++i)
    add(fmt::format("probability_over_{:g}", forecast.thresholds[i]), "1", forecast.exceedance[i]);
  for (size_t i = 0; i < forecast.percentile_exceedance.size(); ++i)
    add(fmt::format("probability_over_percentile_{:g}", forecast.percentiles[i]), "1",
        forecast.percentile_exceedance[i]);
  for (size_t i = 0; i < forecast.heatwaves.chances.size(); ++i)
    add(fmt::format("probability_heatwave_{}", Heatwaves::names.at(i)), "1", forecast.heatwaves.chances[i]);
  add("_tide", units, forecast.tide);
  std::erase_if(fields, [](const ForecastField& field) { return field.values.empty(); });
  return fields;
}

}  // namespace eofcast::io
