#include "study/normals_fit.hpp"

#include <algorithm>
#include "core/error.hpp"
#include "transform/predictor.hpp"
#include "transform/rain_statistics.hpp"
#include "transform/season.hpp"

namespace eofcast {
namespace {

bool is_daily(const Task& record) {
  return !record.seasonal() && record.target.series.time.step == Step{.seconds = seconds_per_day};
}

/// A count of a season's days cannot pass their number, and an onset lies from the first of them to the day after.
void bound_by_season(const Input& target, Normals& normals) {
  if (!is_of_daily_rain(target.statistic)) return;
  constexpr int leap_year = 2000;
  const float first = target.statistic == Statistic::onset ? 1 : 0;
  normals.bounds.overrule(first, first + days_in_season(target, leap_year));
  if (target.statistic != Statistic::wet_days) normals.dry_places.clear();
}

}  // namespace

bool wants_heatwaves(const Task& record, const ForecastSettings& settings) {
  const Variable& variable = record.target.series.variable;
  return settings.heatwaves.value_or(
      is_daily(record) && !is_anomaly(variable) &&
      (is_sea_surface_temperature(variable) ||
       is_described_as(variable, {"sea water temperature", "sea water potential temperature"})));
}

void complete_products(const Task& record, ForecastSettings& settings) {
  if (std::vector<double>& given = settings.thresholds;
      record.target.statistic == Statistic::onset && std::ranges::count(given, last_onset(record.target)) == 0) {
    given.push_back(last_onset(record.target));
    std::ranges::sort(given);
  }
  const Series& series = record.target.series;
  const TimeAxis& time = series.time;
  if (!time.dated() && !settings.normal.empty())
    throw UsageError("forecast.normal needs a calendar, and snapshots have none; remove it");
  if (const std::optional<YearRange> years = parse_years(settings.normal)) require_years(record, *years);
  const std::string found = record.seasonal() ? "seasons" : "steps of " + describe(time.step);
  const double years = static_cast<double>(time.size()) / time.steps_per_year();
  if (settings.heatwaves.value_or(false) && !is_daily(record))
    throw UsageError(
        "forecast.heatwaves needs daily steps, found {}; for the chance of a warm week, month or season, set "
        "forecast.percentiles = [90]",
        found);
  if (settings.spi && (!NormalTable::suits(time.step) || is_daily(record)))
    throw UsageError(
        "forecast.spi needs seasons, months, dekads or pentads, found {}; set target.season or target.average", found);
  if (settings.spi && (is_of_daily_rain(record.target.statistic) || is_anomaly(series.variable) ||
                       is_described_as(series.variable, {"temperature"})))
    throw UsageError("forecast.spi is an index of amounts of rain, but the target is {}; remove it",
                     series.variable.name);
  if ((settings.spi || settings.heatwaves.value_or(false)) && years < Normals::least_table_years)
    throw DataError("forecast.{} needs a record of at least {:g} years, found {:.1f}; give a longer one",
                    settings.spi ? "spi" : "heatwaves", Normals::least_table_years, years);
}

Normals fit_normals(const Task& record, const Split& fit, const Past& training, const Climate& climate,
                    const Settings& settings) {
  const ForecastSettings& wanted = settings.forecast;
  const std::optional<YearRange> stated = parse_years(wanted.normal);
  const NormalPeriod period = NormalPeriod::of(record, fit.training, stated, !fit.cases.empty());
  const size_t end = std::max(fit.training.end, period.rows.back() + 1);
  const Past visible(record.target.series, end);
  Normals::Options options{.percentiles = wanted.percentiles,
                           .dry = settings.seasonal.dry,
                           .seasonal = record.seasonal(),
                           .period = &period,
                           .record = &visible,
                           .stated = stated.has_value(),
                           .curves = record.seasonal(),
                           .spi = wanted.spi,
                           .heatwaves = fit.cases.empty() && wants_heatwaves(record, wanted)};
  Normals normals = settings.transform.seasonal_cycle || record.seasonal()
                        ? Normals::fit(training, climate, options)
                        : Normals::fit(training, Climate::fit(training, true), options);
  bound_by_season(record.target, normals);
  if (record.indices.empty()) return normals;

  const Series boxes = box_record(record, {0, end});
  const Series seasons = record.seasonal() ? chosen_rows(boxes, fit.training.chosen, 0, 0) : Series{};
  const Past box_past(boxes), box_training(record.seasonal() ? seasons : boxes);
  if (!has_value(boxes.values.flat())) return normals;
  const Climate box_climate = record.seasonal() ? Climate::of_seasons(box_training) : Climate::fit(box_training, true);
  // A box is not dry for being drier than the other boxes.
  options.seasonal = options.dry.has_value();
  options.record = &box_past;
  if (box_climate.size() != record.indices.size()) return normals;
  Normals of_boxes = Normals::fit(box_training, box_climate, options);
  bound_by_season(record.target, of_boxes);
  normals.of_boxes = std::make_shared<const Normals>(std::move(of_boxes));
  return normals;
}

Series box_record(const Task& record, RowRange rows) {
  const Series& series = record.target.series;
  std::vector<std::string> names;
  Matrix<float> means(rows.end - rows.first, record.indices.size());
  for (const Region& box : record.indices) {
    for (size_t row = 0; row < means.rows(); ++row)
      means(row, names.size()) = region_mean(series.values.row(rows.first + row), series.space, box);
    names.push_back(box.name);
  }
  return {series.variable, series.time.slice(rows.first, means.rows()), Space::of_stations(std::move(names)),
          std::move(means)};
}

}  // namespace eofcast
