#include "app/pairing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "app/inputs.hpp"
#include "app/observing_recipe.hpp"
#include "app/plausible_values.hpp"
#include "app/published_skill.hpp"
#include "app/station_cells.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/download.hpp"
#include "io/opendap.hpp"
#include "io/output/checksum.hpp"
#include "io/text.hpp"
#include "study/study.hpp"
#include "transform/season.hpp"
#include "verify/scorer.hpp"
#include "verify/verdict.hpp"

namespace eofcast::app {
namespace {

/// The row with that stamp or, failing that, the one whose period holds the instant.
std::optional<size_t> row_at(const TimeAxis& time, Instant instant) {
  if (const size_t row = time.rows_before(instant); row < time.size() && time.stamps[row] == instant) return row;
  const size_t row = time.rows_known_at(instant);
  return row < time.size() && time.periods[row].start <= instant ? std::optional(row) : std::nullopt;
}

}  // namespace

Pairing::Pairing(const VerifyRequest& request, const VerifyFiles& given, Monitor& monitor)
    : forecasts_(given.forecasts, request.variable),
      parties_{given.observations.at(0), io::public_url(request.forecast)},
      recipe_(observing_recipe(request, forecasts_.open(0), given.observations, parties_.wanted, monitor)),
      only_chances_(forecasts_.open(0).has_only_chances()),
      trust_values_(request.trust_values),
      climatology_named_(!request.climatology.empty()) {
  if (given.forecasts.size() > 1)
    parties_.wanted =
        fmt::format("{} and {}", given.forecasts.front(), counted(given.forecasts.size() - 1, "other file"));
  const Recipe local = with_local_files(recipe_, monitor);
  files_ = input_files(local);
  task_.target = input_of(recipe_.target, 0, read_observations(local.target.source, monitor));
  Series& series = task_.target.series;
  conform_calendar(series.time, forecasts_.layout().calendar, parties_);
  at_stations_ = forecasts_.layout().space.is_grid() && !series.space.is_grid();
  if (!at_stations_ && !request.positions.empty())
    throw UsageError("--position has no effect unless a grid is verified at stations; leave it out");
  if (at_stations_)
    keep_stations_on_grid(series, request.positions);
  else
    keep_common_locations(series);
  if (task_.seasonal()) seasons_ = seasons_of(task_.target);
  if (!only_chances_) conform_units(seasons_ ? *seasons_ : series, forecasts_.layout().variable.units, parties_);
  task_.indices = index_regions(recipe_.indices, series);
  find_issues(monitor);
  const size_t first = issues_.front().first_row;
  const size_t end = std::min(issues_.back().first_row + furthest_step_, observed().time.size());
  if (climatology_named_ || with_references_ < leads_.size())
    period_ = ReferencePeriod::of(observed().time, first, end, request.climatology);
  if (period_) fitted_ = fit_references(observed(), period_->first, period_->end);
  check_observations({observed().time.periods[first].start, observed().time.periods[end - 1].end}, monitor);
  files_.insert(files_.end(), given.forecasts.begin(), given.forecasts.end());
}

Verification Pairing::score(Monitor& monitor) const {
  const size_t every =
      issues_.size() > 1 ? (issues_.back().first_row - issues_.front().first_row) / (issues_.size() - 1) : 1;
  Scorer scorer({.model = "forecast",
                 .variable = observed().variable,
                 .space = observed().space,
                 .indices = task_.indices,
                 .calendar = observed().time.calendar,
                 .leads = furthest_step_,
                 .every = std::max<size_t>(every, 1),
                 .seasonal = task_.seasonal(),
                 .settings = recipe_.settings.verify});
  monitor.stage("Scoring", static_cast<double>(issues_.size()));
  Agreement agreement;
  for (const Issue& issue : issues_) {
    monitor.check();
    const Forecast forecast = with_references(issue);
    const Matrix<float> truth = outcome(issue);
    agreement.add(forecast.field.mean.flat(), truth.flat());
    scorer.add({forecast, forecast.reference, truth});
    monitor.advance(1);
  }
  if (!trust_values_) agreement.check(observed(), parties_);
  Verification verification = scorer.finish();
  if (std::isnan(verification.score(verification.model, "all", 0, "rmse")))
    throw DataError("{}: no forecast value has an observation to meet it", parties_.wanted);
  if (only_chances_) eofcast::verify::keep_scores_of_chances(verification);
  return verification;
}

std::vector<std::string> Pairing::notes() const {
  std::vector<std::string> all = observed().notes;
  all.insert(all.end(), checking_notes_.begin(), checking_notes_.end());
  if (outside_ > 0) all.push_back(fmt::format("Left out {} outside the observations.", counted(outside_, "forecast")));
  if (repeated_ > 0)
    all.push_back(fmt::format("Left out {} that a later file issues again.", counted(repeated_, "forecast")));
  if (std::ranges::any_of(leads_, &LeadSteps::from_zero))
    all.emplace_back(
        "The lead that holds init, such as lead 0, is scored as lead 1, with persistence from the step before it.");
  if (with_references_ > 0 && !climatology_named_)
    all.push_back(fmt::format("Climatology, persistence and terciles are those that were issued{}.",
                              period_ ? ", where a file holds them" : ""));
  if (period_) all.push_back(period_->note);
  return all;
}

Verification Pairing::last_published_skill() const {
  return published_skill(forecasts_.open(issues_.back().file), issues_.back().position, task_, columns_);
}

Forecast Pairing::with_references(const Issue& issue) const {
  Forecast forecast = aligned(issue);
  if (fitted_ && (climatology_named_ || at_stations_ || forecast.reference.climatology.empty())) {
    forecast.reference = fitted_(forecast);
    forecast.normal_period = period_->years;
    forecast.boxes = nullptr;
  }
  // A case is scored only if it has a mean, but no score of this one is reported.
  if (only_chances_)
    std::ranges::transform(forecast.field.mean.flat(), forecast.reference.climatology.flat(),
                           forecast.field.mean.data(), std::plus());
  return forecast;
}

void Pairing::keep_stations_on_grid(Series& series, const std::vector<std::string>& positions) {
  place_stations(series.space, positions, parties_);
  const Forecast first = forecasts_.open(0).read(0);
  const std::vector<size_t> cells = cells_of_stations(series.space, forecasts_.layout().space, first.field.mean.row(0));
  std::vector<size_t> kept;
  std::vector<std::string> outside;
  for (size_t station = 0; station < cells.size(); ++station) {
    if (cells[station] == off_grid) {
      outside.push_back(series.space.names[station]);
      continue;
    }
    kept.push_back(station);
    columns_.push_back(cells[station]);
  }
  if (kept.empty())
    throw DataError("{}: none of the stations lies in or beside a cell that {} forecasts", parties_.found,
                    parties_.wanted);
  series.notes.emplace_back(
      "Each station is set against the nearest cell with a forecast, and against references of its own, so a "
      "difference in level between the two counts as error.");
  if (!outside.empty())
    series.notes.push_back(
        fmt::format("Left out the stations that are off the grid or have no position: {}.", io::listed(outside)));
  series.values = pick_columns(series.values, kept);
  series.space = series.space.subset(kept);
}

/// Of several variables, the one with the forecast's name.
Series Pairing::read_observations(io::Source source, Monitor& monitor) const {
  if (source.variable.empty() && forecasts_.layout().space.is_grid()) {
    source.variable = {forecasts_.layout().variable.name};
    try {
      return io::read_series(source, {}, monitor);
    } catch (const Error&) {
      monitor.check();
      source.variable.clear();
    }
  }
  return io::read_series(source, {}, monitor);
}

void Pairing::keep_common_locations(Series& series) {
  Space space = forecasts_.layout().space;
  if (space.size() == 1 && series.space.size() == 1 && !space.is_grid() && space.names.front().empty())
    space = series.space;
  const std::vector<size_t> matches = match_locations(space, series.space, parties_);
  for (size_t column = 0; column < matches.size(); ++column)
    if (matches[column] < series.space.size()) columns_.push_back(column);
  if (columns_.empty())
    throw DataError("{}: the observations have none of the places of {}", parties_.found, parties_.wanted);
  std::ranges::sort(columns_, {}, [&](size_t column) { return matches[column]; });
  std::vector<size_t> locations;
  for (const size_t column : columns_) locations.push_back(matches[column]);
  if (const size_t absent = std::ranges::count(matches, off_grid))
    series.notes.push_back(fmt::format("The observations lack {} of the forecast.", counted(absent, "place")));
  series.values = pick_columns(series.values, locations);
  series.space = series.space.subset(locations);
}

/// The later observations are judged by the earlier ones, as a model judges new data. The run has accepted its own.
void Pairing::check_observations(Period verified, Monitor& monitor) {
  const std::string read_by_run = forecasts_.open(0).attribute("input_checksums");
  const auto is_known = [&](const std::string& path) {
    return !io::is_opendap(path) && read_by_run.find(io::file_checksum(path, monitor)) != std::string::npos;
  };
  if (!read_by_run.empty() && std::ranges::all_of(files_, is_known)) return;
  const Series& series = task_.target.series;
  const size_t first = std::max(series.time.rows_known_at(verified.start), series.time.size() / 2);
  const size_t end = series.time.rows_known_at(verified.end);
  if (first > 0 && first < end)
    checking_notes_ =
        PlausibleValues::of(Past(series, first)).check_rows(series, {parties_.found, trust_values_}, first, end);
}

std::vector<Pairing::Issue> Pairing::issues_in(const io::ForecastSource& file, const LeadSteps& leads,
                                               size_t number) const {
  const TimeAxis& time = observed().time;
  if (task_.seasonal() && file.valid_times(0).empty())
    throw DataError("{}: a seasonal forecast needs valid_time(init, lead)", forecasts_.paths()[number]);
  std::vector<Issue> issues;
  for (size_t position = 0; position < file.inits().size(); ++position) {
    const std::vector<Instant> valid = file.valid_times(position);
    const auto row = row_at(time, valid.empty() ? file.inits()[position] : valid[leads.nearest]);
    // The step that this row is, where 1 follows the last observation.
    const size_t nearest = leads.steps[leads.nearest], step = valid.empty() && !leads.from_zero ? 0 : nearest;
    if (row && *row + 1 >= step && *row + nearest - step < time.size())
      issues.push_back({number, position, *row + 1 - step});
  }
  return issues;
}

/// A nightly job on monthly data issues each forecast many times, and it counts once.
void Pairing::find_issues(Monitor& monitor) {
  const TimeAxis& time = observed().time;
  std::map<Instant, Issue> by_init;
  Instant earliest = std::numeric_limits<Instant>::max();
  for (const std::string& path : forecasts_.paths()) {
    monitor.check();
    const io::ForecastSource& file = forecasts_.open(leads_.size());
    leads_.push_back(LeadSteps::of(file, time, task_.seasonal(), path));
    furthest_step_ = std::max(furthest_step_, leads_.back().furthest_step);
    with_references_ += at_stations_ || file.reference(0).climatology.empty() ? 0 : 1;
    earliest = std::min(earliest, std::ranges::min(file.inits()));
    const std::vector<Issue> issues = issues_in(file, leads_.back(), leads_.size() - 1);
    outside_ += file.inits().size() - issues.size();
    for (const Issue& issue : issues) {
      const auto [entry, is_new] = by_init.emplace(file.inits()[issue.position], issue);
      if (leads_[entry->second.file].steps != leads_.back().steps)
        throw DataError("{} and {} both issue a forecast at {}, with other leads; join them, or verify them apart",
                        forecasts_.paths()[entry->second.file], path, format_instant(entry->first, time.calendar));
      repeated_ += is_new ? 0 : 1;
      entry->second = issue;
    }
  }
  for (const auto& [init, issue] : by_init) issues_.push_back(issue);
  if (issues_.empty())
    throw DataError(
        "{}: the observations, from {} to {}, do not cover any forecast of {}, the first of which was issued "
        "at {}",
        parties_.found, time.label(0), time.label(time.size() - 1), parties_.wanted,
        format_instant(earliest, time.calendar));
  std::ranges::stable_sort(issues_, {}, &Issue::first_row);
}

/// With a row for every step up to the last lead.
Matrix<float> Pairing::by_step(const Matrix<float>& by_lead, const LeadSteps& leads) const {
  if (by_lead.empty()) return {};
  Matrix<float> result(furthest_step_, by_lead.columns(), missing_value);
  for (size_t lead = 0; lead < leads.steps.size(); ++lead)
    std::ranges::copy(by_lead.row(lead), result.row(leads.steps[lead] - 1).begin());
  return result;
}

Forecast Pairing::aligned(const Issue& issue) const {
  const io::ForecastSource& file = forecasts_.open(issue.file);
  const LeadSteps& leads = leads_[issue.file];
  Forecast forecast = file.read(issue.position);
  Reference& reference = forecast.reference;
  for (Matrix<float>* field :
       {&forecast.field.mean, &forecast.field.lower, &forecast.field.upper, &reference.climatology,
        &reference.persistence, &reference.lower_tercile, &reference.upper_tercile, &reference.normal})
    *field = by_step(pick_columns(*field, columns_), leads);
  for (auto* layers : {&forecast.terciles, &forecast.quantiles, &forecast.members})
    for (Matrix<float>& layer : *layers) layer = by_step(pick_columns(layer, columns_), leads);
  const bool same_boxes = std::ranges::equal(file.layout().regions, task_.indices, {}, {}, &Region::name);
  for (Matrix<float>* index : {&forecast.indices.mean, &forecast.indices.lower, &forecast.indices.upper})
    *index = same_boxes ? by_step(*index, leads) : Matrix<float>();
  if (!same_boxes) forecast.boxes = nullptr;

  const TimeAxis& time = observed().time;
  if (!task_.seasonal())
    forecast.init = issue.first_row > 0 ? time.stamps[issue.first_row - 1] : time.periods.front().start - 1;
  forecast.valid_time.clear();
  for (size_t row = issue.first_row; row < issue.first_row + furthest_step_; ++row)
    forecast.valid_time.push_back(row < time.size() ? time.stamps[row]
                                                    : time.stamp_after(time.size() - 1, row + 1 - time.size()));
  return forecast;
}

/// Blank at the steps for which the file has no lead.
Matrix<float> Pairing::outcome(const Issue& issue) const {
  const Matrix<float>& values = observed().values;
  Matrix<float> result(furthest_step_, values.columns(), missing_value);
  for (const size_t step : leads_[issue.file].steps)
    if (const size_t row = issue.first_row + step - 1; row < values.rows())
      std::ranges::copy(values.row(row), result.row(step - 1).begin());
  return result;
}

}  // namespace eofcast::app
