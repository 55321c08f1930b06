#include "study/steps/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace eofcast::steps {
namespace {

void describe_gaps(const Series& series, const Frame& frame, size_t rows, std::vector<std::string>& notes) {
  const std::string noun = series.space.is_grid() ? "cell" : "station";
  if (const size_t unseen = series.space.size() - frame.places(); unseen > 0)
    notes.push_back(
        fmt::format("No hindcast was made for {} with no value in the training period.", counted(unseen, noun)));
  const std::vector<float>& coverage = frame.climate.climatology.coverage();
  double absent = 0;
  for (const float share : coverage) absent += (1.0 - share) * static_cast<double>(rows);
  const size_t gappy = std::ranges::count_if(coverage, [](float share) { return share < 1; });
  if (gappy == 0) return;
  notes.push_back(
      fmt::format("Gaps at {} ({:.0f} training values) were filled from earlier steps{} for the models to "
                  "work from. Filled values are never scored.",
                  counted(gappy, noun), absent, frame.climate.relatives.empty() ? "" : " and related stations"));
  const double needed = frame.settings.coverage * std::ranges::max(coverage);
  const size_t sparse = std::ranges::count_if(coverage, [&](float share) { return share < needed; });
  if (series.space.is_grid() && sparse > 0) {
    notes.push_back(fmt::format("{} had values at under {:.0f}% of the training steps, and no say in any modes.",
                                counted(sparse, noun), 100 * needed));
  }
}

void describe_silent_places(const Series& series, size_t row, std::vector<std::string>& notes) {
  constexpr size_t most_named = 5;
  size_t silent = 0;
  std::string names;
  for (size_t location = 0; location < series.space.size(); ++location) {
    if (!std::isnan(series.values(row, location)) || ++silent > most_named || series.space.is_grid()) continue;
    size_t last = row;
    while (last > 0 && std::isnan(series.values(last, location))) --last;
    const bool seen = !std::isnan(series.values(last, location));
    names += fmt::format("{}{} {}", names.empty() ? ": " : ", ", series.space.names[location],
                         seen ? "was last seen on " + series.time.label(last) : "has none in the data read");
  }
  if (silent == 0) return;
  notes.push_back(fmt::format(
      "On {}, {} of {} had no value{}{}. Their forecasts start from filled values, and have wider intervals.",
      series.time.label(row), silent, counted(series.space.size(), series.space.is_grid() ? "cell" : "station"), names,
      !names.empty() && silent > most_named ? ", and so on" : ""));
}

}  // namespace

std::vector<std::string> describe_fit(const Task& task, const Pipeline& pipeline, const std::string& kind,
                                      size_t rows) {
  const Series& series = task.target.series;
  const Frame& frame = pipeline.parts.frame;
  std::vector<std::string> notes{fmt::format("Trained on {} from {} to {}, and tested on the {} after them.",
                                             counted(rows, "step"), series.time.label(0), series.time.label(rows - 1),
                                             series.time.size() - rows)};
  if (frame.climate.climatology.has_seasons()) {
    notes.emplace_back("Anomalies are departures from the training period's seasonal cycle.");
  } else {
    const bool too_short = frame.settings.seasonal_cycle && !frame.has_steady_mean;
    notes.push_back(fmt::format("Anomalies are departures from the training period's mean{}.",
                                too_short ? ": it is shorter than two years, so no seasonal cycle was fitted" : ""));
  }
  if (frame.has_baseline && !is_reference_kind(kind))
    notes.push_back(fmt::format("Slow change is followed by the mean of the {:g} years before each issue.",
                                frame.settings.baseline_years));
  describe_gaps(series, frame, rows, notes);
  if (pipeline.parts.models.size() == 1)
    notes.push_back("The model is " + pipeline.parts.models.front()->description() + ".");
  for (size_t i = 0; i < frame.drivers.size(); ++i) {
    notes.push_back(fmt::format("The input {} enters as {}{}, as known at each issue time.", task.predictors[i].label,
                                counted(frame.drivers[i].indices(), "mode"),
                                frame.drivers[i].is_local() ? " and, in cell space, as its value at each place" : ""));
  }

  return notes;
}

std::vector<std::string> late_data(const Task& task, size_t row) {
  const TimeAxis& time = task.target.series.time;
  std::vector<std::string> notes;
  describe_silent_places(task.target.series, row, notes);
  for (const Input& predictor : task.predictors) {
    const TimeAxis& axis = predictor.series.time;
    if (rows_due(axis, time.periods[row].end, time.calendar) <= axis.size()) continue;
    notes.push_back(
        fmt::format("The input {} ends on {}, before the issue time {}; its last anomaly was damped toward normal.",
                    predictor.label, axis.label(axis.size() - 1), time.label(row)));
  }
  return notes;
}

}  // namespace eofcast::steps
