#include "study/plan.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/normals_fit.hpp"
#include "study/schedule.hpp"
#include "study/search/search.hpp"
#include "study/study.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast {
namespace {

/// A year of months, ten days or a day of hours, as far as the record can train and test them.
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
  const std::string record =
      time.dated()
          ? fmt::format("the record has {} from {} to {}", counted(time.size(), "step"), time.label(0),
                        time.label(time.size() - 1))
          : fmt::format(
                "the snapshots have {}; time must be an array's first axis, and each trajectory an array of its own",
                counted(time.size(), "step"));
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
    if (predictor.season || !predictor.boxes.empty()) {
      throw UsageError("{} has a {} but the target has no season; remove it, or set target.season", predictor.label,
                       predictor.season ? "season" : "box, which only seasonal forecasts use,");
    }
    const TimeAxis& axis = predictor.series.time;
    if (known_rows(predictor, time, rows - 1).end < 3 || known_rows(predictor, time, 0).end > axis.size()) {
      throw DataError("{} runs from {} to {}, outside the training period of {} to {}", predictor.label, axis.label(0),
                      axis.label(axis.size() - 1), time.label(0), time.label(rows - 1));
    }
  }
}

void check_seasonal_keys(const Settings& settings, const Task& task) {
  if (const int leads = settings.forecast.leads.value_or(1); leads != 1) {
    throw UsageError(
        "forecast.leads: expected 1 for a target with a season, found {}; for more notice, give the predictors "
        "an earlier season",
        leads);
  }
  if (settings.search != SearchSettings{}) {
    throw UsageError(
        "[search] is for step-by-step tasks, but the target has a season; remove it, since seasonal kinds tune "
        "themselves within each fit");
  }
  if (const HindcastSettings& hindcast = settings.hindcast;
      hindcast.leave_out > 0 && (!hindcast.train_until.empty() || hindcast.refit_every > 0)) {
    throw UsageError(
        "hindcast.leave_out predicts every year from a fit of its own, so it cannot go with hindcast.train_until or "
        "hindcast.refit_every; remove it, or else remove those (or set them to \"\" and 0)");
  }
  if (settings.seasonal.leave < settings.seasonal.enter) {
    throw UsageError("seasonal.leave: expected at least seasonal.enter = {}, found {}", settings.seasonal.enter,
                     settings.seasonal.leave);
  }
  for (const int predictor : settings.seasonal.model_output) {
    if (static_cast<size_t>(predictor) > task.predictors.size())
      throw UsageError("seasonal.model_output: expected the number of one of the {} predictors, found {}",
                       task.predictors.size(), predictor);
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

}  // namespace

std::shared_ptr<const Task> record_of(const Task& task, const Settings& settings) {
  if (!task.seasonal()) return {std::shared_ptr<const Task>(), &task};
  return std::make_shared<const Task>(task_of_seasons(task, settings.seasonal.model_output));
}

TaskShape shape_of(const Task& record, const Settings& settings) {
  if (record.seasonal()) return {.seasonal = true, .has_predictors = !record.predictors.empty()};
  const Series& series = record.target.series;
  const size_t rows = training_rows(series.time, settings.hindcast);
  const std::vector<size_t> locations = trained_locations(series, rows);
  TaskShape shape{rows, static_cast<size_t>(*settings.forecast.leads), locations.size(), series.time.steps_per_year(),
                  series.space.is_grid()};
  shape.snapshot = series.space.shape;
  const double baseline = settings.transform.baseline_years;
  shape.level_drifts = baseline > 0 && static_cast<double>(rows) >= baseline * shape.steps_per_year;
  shape.cycle_drifts =
      shape.level_drifts && baseline >= 2 && settings.transform.seasonal_cycle && shape.steps_per_year >= 2;
  if (record.indices.empty()) return shape;
  Region index;
  for (size_t place = 0; place < locations.size(); ++place) {
    if (std::ranges::binary_search(record.indices.front().locations, locations[place]))
      index.locations.push_back(place);
  }
  shape.index_band = band_around(series.space.subset(locations), index);
  return shape;
}

Settings complete(Settings settings, const Task& task) {
  // Where the split is ours to choose too, hindcast.nc is kept to about this many values in each variable.
  constexpr size_t most_values = 40'000'000;
  HindcastSettings& hindcast = settings.hindcast;
  if (task.seasonal()) {
    check_seasonal_keys(settings, task);
    settings.forecast.leads = 1;
    hindcast.every = hindcast.every.value_or(1);
  } else if (hindcast.leave_out > 0) {
    throw UsageError(
        "hindcast.leave_out is for a target with a season; use hindcast.refit_every for a step-by-step task");
  }
  if (const auto& bounds = settings.forecast.bounds;
      !bounds.empty() && (bounds.size() != 2 || !(bounds[0] < bounds[1])))
    throw UsageError("forecast.bounds must be the least and then the greatest value, such as [0, 1] or [0, inf]");
  const std::shared_ptr<const Task> record = record_of(task, settings);
  complete_products(*record, settings.forecast);
  const bool open_split = hindcast.train_until.empty() && hindcast.leave_out == 0;
  if (open_split) hindcast.train_until = default_train_until(*record);
  if (!task.seasonal()) {
    const Series& series = task.target.series;
    const size_t rows = training_rows(series.time, hindcast);
    if (!settings.forecast.leads) settings.forecast.leads = static_cast<int>(default_leads(series.time, rows));
    check_record(task, settings, rows);
    const size_t values = (series.time.size() - rows) * *settings.forecast.leads * series.space.size();
    if (!hindcast.every) hindcast.every = open_split ? static_cast<int>(1 + values / most_values) : 1;
  }
  const TaskShape shape = shape_of(*record, settings);
  settings.search = complete_search(settings, shape);
  settings.model = complete_model(model_for_search(settings), shape.simulated(task.simulations != nullptr));
  // A hindcast that cannot be made should fail before any work is done.
  Schedule::of(*record, settings);
  return settings;
}

}  // namespace eofcast
