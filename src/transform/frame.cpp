#include "transform/frame.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast {
namespace {

std::vector<double> fitting_weights(const Space& space, bool by_area) {
  std::vector<double> weight = space.weight;
  const double mean = std::accumulate(weight.begin(), weight.end(), 0.0) / static_cast<double>(weight.size());
  for (double& value : weight) value = by_area && mean > 0 ? value / mean : 1;
  return weight;
}

/// A place needs this many seasons for a mean worth forecasting from.
constexpr size_t least_seasons = 5;

Frame frame_of_seasons(const Series& series, const std::vector<size_t>& rows) {
  const Series years = chosen_rows(series, rows, 0, least_seasons);
  const Past training(years);
  Frame frame{.climate = Climate::of_seasons(training)};
  for (const size_t row : rows) frame.years.push_back(year_of(series.time, row));
  frame.gain = gains_for_products(training, frame.climate, false);
  frame.year_anomalies = scaled_anomalies(training, frame.climate, frame.gain, 0);
  return frame;
}

Frame frame_of_steps(const Past& training, const TransformSettings& settings) {
  // Each is three to four times the one before, and the last two are a decade of months and a year of days.
  constexpr std::array<size_t, 4> usual_spans{12, 36, 120, 365};
  const size_t rows = training.rows();
  const double steps_per_year = training.time().steps_per_year();
  Frame frame{.climate = Climate::fit(training, settings.seasonal_cycle)};
  // Snapshots are taken to be of a system that keeps no memory of its slow means.
  if (!training.time().dated()) {
    frame.has_steady_mean = true;
    return frame;
  }
  frame.has_steady_mean = static_cast<double>(rows) >= 2 * steps_per_year;
  const auto baseline = static_cast<size_t>(std::lround(settings.baseline_years * steps_per_year));
  frame.has_baseline = baseline > 1 && 2 * rows >= baseline;
  for (const size_t span : usual_spans) {
    if (3 * span <= rows && (!frame.has_baseline || 2 * span <= baseline)) frame.spans.push_back(span);
  }
  if (frame.has_baseline) frame.spans.push_back(baseline);
  return frame;
}

}  // namespace

Frame Frame::fit(const Task& task, const TrainingPeriod& period, const TransformSettings& settings) {
  const Series& series = task.target.series;
  Frame frame = period.chosen.empty() ? frame_of_steps(Past(series, period.end), settings)
                                      : frame_of_seasons(series, period.chosen);
  if (frame.places() == 0)
    throw DataError("the target has too few values up to {}; train on a later period",
                    series.time.label(period.end - 1));
  frame.settings = settings;
  frame.space = series.space.subset(frame.climate.climatology.locations());
  frame.weight = fitting_weights(frame.space, settings.area_weights);
  for (const Input& input : task.predictors)
    frame.predictors.push_back(PredictorTransform::fit(task, input, period, frame.space, settings.seasonal_cycle));
  return frame;
}

std::vector<std::string> Frame::awaited(Case issue) const {
  std::vector<std::string> names;
  for (size_t i = 0; !years.empty() && i < predictors.size(); ++i) {
    const Input& input = issue.record->predictors[i];
    const std::span<const float> values = input.series.values.row(issue.row);
    const std::vector<size_t>& used = predictors[i].climate.climatology.locations();
    const size_t absent = std::ranges::count_if(used, [&](size_t location) { return std::isnan(values[location]); });
    if (!has_value(values) || 2 * absent > used.size())
      names.push_back(input.label + " for " + input.row_names[issue.row]);
  }
  return names;
}

size_t Frame::predictor_indices(bool only_ahead) const {
  size_t count = 0;
  for (const PredictorTransform& predictor : predictors)
    count += predictor.known_ahead || !only_ahead ? predictor.indices() : 0;
  return count;
}

size_t Frame::local_predictors(bool only_ahead) const {
  return std::ranges::count_if(predictors, [&](const PredictorTransform& predictor) {
    return predictor.is_local() && (predictor.known_ahead || !only_ahead);
  });
}

Region Frame::places_of(const Region& region) const {
  const std::vector<size_t>& locations = climate.climatology.locations();
  Region result{region.name, {}};
  for (const size_t location : region.locations) {
    const auto found = std::ranges::lower_bound(locations, location);
    if (found != locations.end() && *found == location) result.locations.push_back(found - locations.begin());
  }
  return result;
}

Archive Frame::save() const {
  Archive archive;
  archive.put_child("climate", climate.save());
  archive.put_child("space", space.save());
  archive.put_counts("spans", spans);
  archive.put_flag("has_baseline", has_baseline);
  archive.put_flag("has_steady_mean", has_steady_mean);
  archive.put("years", years);
  archive.put("gain", gain);
  archive.put("year_anomalies", year_anomalies);
  put_list(archive, "predictors", predictors, &PredictorTransform::save);
  return archive;
}

Frame Frame::load(const Archive& archive, const TransformSettings& settings) {
  Frame frame{.climate = Climate::load(archive.child("climate")),
              .space = Space::load(archive.child("space")),
              .spans = archive.counts("spans"),
              .has_baseline = archive.flag("has_baseline"),
              .has_steady_mean = archive.flag("has_steady_mean"),
              .years = archive.get<std::vector<double>>("years"),
              .gain = archive.get<std::vector<float>>("gain"),
              .year_anomalies = archive.get<Matrix<float>>("year_anomalies"),
              .settings = settings};
  require_intact(frame.space.size() == frame.places() && frame.year_anomalies.rows() == frame.years.size());
  frame.weight = fitting_weights(frame.space, settings.area_weights);
  frame.predictors = load_list(archive, "predictors", PredictorTransform::load);
  return frame;
}

}  // namespace eofcast
