#include "study/steps/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/search/search.hpp"

namespace eofcast {

size_t training_rows(const TimeAxis& time, const HindcastSettings& settings) {
  if (settings.train_until.empty()) return time.size() - time.size() / 5;
  const std::optional<Period> period = parse_period(settings.train_until, time.calendar);
  if (!period) {
    throw UsageError(
        "hindcast.train_until: expected a date such as 1999, 1999-12 or 1999-12-31 in the {} calendar, found '{}'",
        calendar_name(time.calendar), settings.train_until);
  }
  return time.rows_before(period->end);
}

namespace steps {
namespace {

/// The rows among the first `rows` that hold any value.
std::vector<size_t> rows_with_data(const Series& series, size_t rows) {
  std::vector<size_t> found;
  for (size_t row = 0; row < rows; ++row) {
    if (has_value(series.values.row(row))) found.push_back(row);
  }
  return found;
}

/// Four fifths of the steps that have data are for training, wherever the gaps lie.
size_t default_training_rows(const Series& series) {
  const std::vector<size_t> rows = rows_with_data(series, series.time.size());
  return rows.empty() ? 0 : rows[rows.size() - rows.size() / 5 - 1] + 1;
}

size_t default_leads(const TimeAxis& time, size_t rows) {
  const double steps = time.steps_per_year();
  const size_t usual = steps < 3 ? 3 : steps < 6 ? 4 : steps < 100 ? 12 : steps < 400 ? 10 : 24;
  return std::clamp<size_t>(std::min(rows / 12, (time.size() - rows) / 3), 1, usual);
}

/// The inner fits must have a few cases to learn from, and their forecasts a few to be judged by.
size_t least_training_rows(size_t leads, size_t window) {
  return std::max({size_t{16}, 4 * leads + 4, 2 * (window + leads + 3)});
}

void check_record(const Task& task, const Settings& settings, size_t rows) {
  const TimeAxis& time = task.target.series.time;
  const size_t leads = *settings.forecast.leads, window = settings.model.window.value_or(1);
  const size_t needed = least_training_rows(leads, window);
  const std::string record = fmt::format("the record has {} from {} to {}", counted(time.size(), "step"), time.label(0),
                                         time.label(time.size() - 1));
  if (const size_t present = rows_with_data(task.target.series, rows).size(); present < needed) {
    throw DataError(
        "the training period is too short: {} and a window of {} need at least {} steps with data, but it has {} ({}); "
        "use a longer record, a later hindcast.train_until or fewer forecast.leads",
        counted(leads, "lead"), window, needed, present, record);
  }
  if (time.size() - rows < leads) {
    throw DataError(
        "the test period is too short: it needs at least {}, one for each lead, but has {} ({}); "
        "set an earlier hindcast.train_until or fewer forecast.leads",
        counted(leads, "step"), time.size() - rows, record);
  }
  for (const Input& predictor : task.predictors) {
    if (predictor.season)
      throw UsageError("{} has a season but the target has none; remove it, or set target.season", predictor.label);
    const TimeAxis& axis = predictor.series.time;
    if (rows_due(axis, time.periods[rows - 1].end, time.calendar) < 3 ||
        rows_due(axis, time.periods[0].end, time.calendar) > axis.size()) {
      throw DataError("{} runs from {} to {}, outside the training period of {} to {}", predictor.label, axis.label(0),
                      axis.label(axis.size() - 1), time.label(0), time.label(rows - 1));
    }
  }
}

/// What drives an index such as Niño 3.4 lies mostly in its own belt of latitude.
std::optional<Box> band_around(const Space& space, const Region& index) {
  constexpr double margin = 15;
  if (!space.is_grid() || index.locations.empty()) return std::nullopt;
  Box band{.south = 90, .north = -90};
  for (const size_t location : index.locations) {
    band.south = std::min(band.south, space.latitude[location] - margin);
    band.north = std::max(band.north, space.latitude[location] + margin);
  }
  if (10 * space.locations_in(band).size() > 7 * space.size()) return std::nullopt;
  return band;
}

/// Locations first seen after the training period must not sway any choice.
std::vector<size_t> trained_locations(const Series& series, size_t rows) {
  std::vector<size_t> locations;
  for (size_t location = 0; location < series.space.size(); ++location) {
    size_t row = 0;
    while (row < rows && std::isnan(series.values(row, location))) ++row;
    if (row < rows) locations.push_back(location);
  }
  return locations;
}

}  // namespace

TaskShape shape_of(const Task& task, const Settings& settings) {
  const Series& series = task.target.series;
  const size_t rows = training_rows(series.time, settings.hindcast);
  const std::vector<size_t> locations = trained_locations(series, rows);
  TaskShape shape{rows, static_cast<size_t>(*settings.forecast.leads), locations.size(), series.time.steps_per_year(),
                  series.space.is_grid()};
  const double baseline = settings.transform.baseline_years;
  shape.level_drifts = baseline > 0 && static_cast<double>(rows) >= baseline * shape.steps_per_year;
  shape.cycle_drifts =
      shape.level_drifts && baseline >= 2 && settings.transform.seasonal_cycle && shape.steps_per_year >= 2;
  if (task.indices.empty()) return shape;
  Region index;
  for (size_t place = 0; place < locations.size(); ++place) {
    if (std::ranges::binary_search(task.indices.front().locations, locations[place])) index.locations.push_back(place);
  }
  shape.index_band = band_around(series.space.subset(locations), index);
  return shape;
}

Settings complete(Settings settings, const Task& task) {
  // Where the split is ours to choose too, hindcast.nc is kept to about this many values in each variable.
  constexpr size_t most_values = 40'000'000;
  const Series& series = task.target.series;
  HindcastSettings& hindcast = settings.hindcast;
  if (hindcast.leave_out > 0)
    throw UsageError(
        "hindcast.leave_out is for a target with a season; use hindcast.refit_every for a step-by-step task");
  const size_t rows =
      hindcast.train_until.empty() ? default_training_rows(series) : training_rows(series.time, hindcast);
  if (!settings.forecast.leads) settings.forecast.leads = static_cast<int>(default_leads(series.time, rows));
  check_record(task, settings, rows);
  if (!hindcast.every) {
    const size_t values = (series.time.size() - rows) * *settings.forecast.leads * series.space.size();
    hindcast.every = hindcast.train_until.empty() ? static_cast<int>(1 + values / most_values) : 1;
  }
  if (hindcast.train_until.empty()) {
    hindcast.train_until = series.time.label(rows - 1);
    // A bare date would cover the rest of its day.
    if (training_rows(series.time, hindcast) != rows) hindcast.train_until += "T00:00:00";
  }
  const TaskShape shape = shape_of(task, settings);
  settings.model = complete_model(model_for_search(settings), shape);
  settings.search = complete_search(settings, shape);
  return settings;
}

std::vector<size_t> inner_cuts(const Series& series, size_t rows, bool blending) {
  const std::vector<size_t> present = rows_with_data(series, rows);
  const auto after = [&](size_t tenths) { return present[present.size() * tenths / 10 - 1] + 1; };
  return blending ? std::vector{after(6), after(8)} : std::vector{after(7)};
}

}  // namespace steps
}  // namespace eofcast
