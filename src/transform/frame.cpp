#include "transform/frame.hpp"

#include <algorithm>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/error.hpp"

namespace eofcast {
namespace {

std::vector<double> fitting_weights(const Space& space, bool by_area) {
  std::vector<double> weight = space.weight;
  const double mean = std::accumulate(weight.begin(), weight.end(), 0.0) / static_cast<double>(weight.size());
  for (double& value : weight) value = by_area && mean > 0 ? value / mean : 1;
  return weight;
}

}  // namespace

Frame Frame::fit(const Task& task, size_t rows, const TransformSettings& settings) {
  const Past training(task.target.series, rows);
  const TimeAxis& time = training.time();
  Frame frame{.climate = Climate::fit(training, settings.seasonal_cycle), .settings = settings};
  if (frame.places() == 0)
    throw DataError("the target has no values up to {}; train on a later period", time.label(rows - 1));
  frame.space = training.space().subset(frame.climate.climatology.locations());
  frame.weight = fitting_weights(frame.space, settings.area_weights);
  frame.has_steady_mean = static_cast<double>(rows) >= 2 * time.steps_per_year();

  const auto baseline = static_cast<size_t>(std::lround(settings.baseline_years * time.steps_per_year()));
  frame.has_baseline = baseline > 1 && 2 * rows >= baseline;
  for (const size_t span : {12, 36, 120, 365}) {
    if (3 * span <= rows && (!frame.has_baseline || 2 * span <= baseline)) frame.spans.push_back(span);
  }
  if (frame.has_baseline) frame.spans.push_back(baseline);

  for (const Input& predictor : task.predictors) {
    const TimeAxis& axis = predictor.series.time;
    const size_t known = std::min(axis.size(), rows_due(axis, time.periods.back().end, time.calendar));
    frame.drivers.push_back(Driver::fit(Past(predictor.series, known), frame.space, settings.seasonal_cycle));
  }
  return frame;
}

size_t Frame::driver_indices() const {
  size_t count = 0;
  for (const Driver& driver : drivers) count += driver.indices();
  return count;
}

size_t Frame::local_drivers() const { return std::ranges::count_if(drivers, &Driver::is_local); }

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
  archive.put_count("has_baseline", has_baseline ? 1 : 0);
  archive.put_count("has_steady_mean", has_steady_mean ? 1 : 0);
  put_list(archive, "drivers", drivers, &Driver::save);
  return archive;
}

Frame Frame::load(const Archive& archive, const TransformSettings& settings) {
  Frame frame{.climate = Climate::load(archive.child("climate")),
              .space = Space::load(archive.child("space")),
              .spans = archive.counts("spans"),
              .has_baseline = archive.count("has_baseline") != 0,
              .has_steady_mean = archive.count("has_steady_mean") != 0,
              .settings = settings};
  frame.weight = fitting_weights(frame.space, settings.area_weights);
  frame.drivers = load_list(archive, "drivers", Driver::load);
  return frame;
}

}  // namespace eofcast
