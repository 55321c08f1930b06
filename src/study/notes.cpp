#include "study/notes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/kinds.hpp"
#include "transform/tide.hpp"

namespace eofcast {
namespace {

using Notes = std::vector<std::string>;

/// Adds "At 2 of the 3 locations of the target (B, C), " and their fate, unless it applies to none. Only stations are
/// named.
template <class Applies>
void note_places(Notes& notes, const Space& space, const std::string& source, const std::string& fate,
                 const Applies& applies) {
  constexpr size_t most_names = 30;
  size_t count = 0;
  std::string names;
  for (size_t location = 0; location < space.size(); ++location)
    if (applies(location) && ++count <= most_names && !space.is_grid())
      names += (count == 1 ? " (" : ", ") + space.names[location];
  if (!names.empty()) names += count > most_names ? fmt::format(" and {} more)", count - most_names) : ")";
  if (count > 0)
    notes.push_back(
        fmt::format("At {} of the {} of {}{}, {}.", count, counted(space.size(), "location"), source, names, fate));
}

const char* place_noun(const Space& space) {
  return space.is_grid() ? "cell" : space.shape.empty() ? "station" : "point";
}

bool is_used(const Climate& climate, size_t location) {
  return std::ranges::binary_search(climate.climatology.locations(), location);
}

void describe_seasons(const Task& record, const Pipeline& pipeline, Notes& notes) {
  const Frame& frame = pipeline.parts.frame;
  note_places(notes, record.target.series.space, "the target", "there are too few complete seasons for a forecast",
              [&](size_t location) { return !is_used(frame.climate, location); });
  note_places(notes, frame.space, "the target", "the season is dry, so terciles and relative scores are masked",
              [&](size_t place) {
                return std::ranges::binary_search(pipeline.normals.dry_places, place) ||
                       (3 * pipeline.bounds.dry_share[place] > 1 && pipeline.normals.bounds.is_amount_at(place));
              });
  note_places(notes, frame.space, "the target", "some years are missing, which the last fit took as normal",
              [&](size_t place) { return frame.climate.climatology.coverage()[place] < 1; });
  for (size_t i = 0; i < frame.predictors.size(); ++i)
    note_places(notes, record.predictors[i].series.space, record.predictors[i].label,
                "the values are constant or missing in over a fifth of the training years, and were left out",
                [&](size_t location) { return !is_used(frame.predictors[i].climate, location); });
}

void describe_gaps(const Series& series, const Frame& frame, size_t rows, Notes& notes) {
  const std::string noun = place_noun(series.space);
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

void describe_silent_places(const Series& series, size_t row, Notes& notes) {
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
      series.time.label(row), silent, counted(series.space.size(), place_noun(series.space)), names,
      !names.empty() && silent > most_named ? ", and so on" : ""));
}

void describe_steps(const Task& record, const Parts& parts, size_t rows, Notes& notes) {
  const Frame& frame = parts.frame;
  if (frame.climate.climatology.has_seasons()) {
    notes.emplace_back("Anomalies are departures from the training period's seasonal cycle.");
  } else {
    const bool too_short = frame.settings.seasonal_cycle && !frame.has_steady_mean;
    notes.push_back(fmt::format("Anomalies are departures from the training period's mean{}.",
                                too_short ? ": it is shorter than two years, so no seasonal cycle was fitted" : ""));
  }
  if (frame.has_baseline && parts.longest_look() >= frame.baseline_span())
    notes.push_back(fmt::format("Slow change is followed by the mean of the {:g} years before each issue.",
                                frame.settings.baseline_years));
  describe_gaps(record.target.series, frame, rows, notes);
  for (size_t i = 0; i < frame.predictors.size(); ++i) {
    notes.push_back(fmt::format(
        "The input {} enters as {}{}, {}.", record.predictors[i].label, counted(frame.predictors[i].indices(), "mode"),
        frame.predictors[i].is_local() ? " and, in cell space, as its value at each place" : "",
        frame.predictors[i].known_ahead ? "with its values at the leads" : "as known at each issue time"));
  }
}

void describe_bounds(const Bounds& bounds, const Space& space, Notes& notes) {
  std::set<std::pair<float, float>> kinds;
  for (size_t place = 0; place < space.size(); ++place) kinds.emplace(bounds.lower[place], bounds.upper[place]);
  for (const std::pair<float, float>& kind : kinds) {
    if (std::isinf(kind.first) && std::isinf(kind.second)) continue;
    const std::string fate = fmt::format(
        "forecasts keep within [{:g}, {:g}]{}; forecast.bounds can set other bounds", kind.first, kind.second,
        bounds.is_amount && kind == std::pair(0.0F, HUGE_VALF) ? ", with the skewed distribution of an amount" : "");
    note_places(notes, space, "the target", fate,
                [&](size_t place) { return std::pair(bounds.lower[place], bounds.upper[place]) == kind; });
  }
}

}  // namespace

Notes describe_fit(const Task& record, const Pipeline& pipeline, const TrainingPeriod& period) {
  Notes notes;
  record.seasonal() ? describe_seasons(record, pipeline, notes)
                    : describe_steps(record, pipeline.parts, period.end, notes);
  if (pipeline.parts.models.size() == 1)
    notes.push_back("The model is " + pipeline.parts.models.front()->description() + ".");
  if (const Climatology& normal = pipeline.normals.climatology; normal.has_tide()) {
    std::vector<std::string> names;
    for (const size_t constituent : normal.constituents()) names.push_back(constituent_name(constituent));
    notes.push_back(fmt::format(
        "The record has a tide, so climatology is the tide table and an anomaly is the surge. Its constituents are {}.",
        fmt::join(names, ", ")));
  }
  for (const Combination::Adviser& source : pipeline.combination.sources())
    if (source.climate.starts() == 0)
      notes.push_back(
          fmt::format("The guidance {} has no start in the training period, so that fit cannot use it.", source.name));
  describe_bounds(pipeline.bounds, pipeline.parts.frame.space, notes);
  return notes;
}

Notes late_data(const Pipeline& pipeline, Case issue) {
  const Frame& frame = pipeline.parts.frame;
  const size_t leads = pipeline.spread.size.rows();
  const Task& record = *issue.record;
  const TimeAxis& time = issue.target().time;
  Notes notes;
  if (!record.seasonal()) describe_silent_places(issue.target(), issue.row, notes);
  for (size_t i = 0; i < record.predictors.size(); ++i) {
    const Input& input = record.predictors[i];
    const Series& series = input.series;
    if (record.seasonal()) {
      note_places(notes, series.space, input.label, "the value for the forecast is missing, and was taken as normal",
                  [&](size_t location) {
                    return std::isnan(series.values(issue.row, location)) &&
                           is_used(frame.predictors[i].climate, location);
                  });
    } else if (input.known_ahead && known_rows(input, time, issue.row).end == 0) {
      notes.push_back(
          fmt::format("The input {} starts after the issue time, and the model needs its recent past too. That was "
                      "taken as normal, "
                      "and the intervals are wider.",
                      input.label));
    } else if (input.known_ahead && known_rows(input, time, issue.row, leads).end > series.time.size()) {
      notes.push_back(
          fmt::format("The input {} is known ahead only up to {}. Beyond that it was damped toward normal, and the "
                      "intervals are wider.",
                      input.label, series.time.label(series.time.size() - 1)));
    } else if (known_rows(input, time, issue.row).end > series.time.size()) {
      notes.push_back(
          fmt::format("The input {} ends on {}, before the issue time {}; its last anomaly was damped toward normal.",
                      input.label, series.time.label(series.time.size() - 1), time.label(issue.row)));
    }
  }
  for (std::string& note : pipeline.combination.notes_at(frame, issue, leads)) notes.push_back(std::move(note));
  return notes;
}

void Attendance::add(std::span<const float> forecast, std::span<const float> observed) {
  ++issues_;
  for (size_t location = 0; location < space_.size(); ++location) {
    forecast_[location] += std::isnan(forecast[location]) ? 0 : 1;
    observed_[location] += std::isnan(observed[location]) ? 0 : 1;
  }
}

Notes Attendance::notes() const {
  Notes notes;
  note_places(notes, space_, "the target", "there is no hindcast, for too few values to train on",
              [&](size_t at) { return forecast_[at] == 0; });
  note_places(notes, space_, "the target", "some issues have no hindcast, for too few values to train on",
              [&](size_t at) { return forecast_[at] > 0 && forecast_[at] < issues_; });
  note_places(notes, space_, "the target", "the test period has no value, so nothing is scored",
              [&](size_t at) { return forecast_[at] > 0 && observed_[at] == 0; });
  return notes;
}

}  // namespace eofcast
