#include "study/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/study.hpp"
#include "transform/frame.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast {
namespace {

/// The fewest seasons that a pipeline is fitted to.
constexpr size_t least_seasons = 10;

Period parse_train_until(const std::string& text, Calendar calendar) {
  if (const std::optional<Period> period = parse_period(text, calendar)) return *period;
  if (calendar == Calendar::none)
    throw UsageError("hindcast.train_until: expected a step number, since snapshots have no calendar; found '{}'",
                     text);
  throw UsageError(
      "hindcast.train_until: expected a date such as 1999, 1999-12 or 1999-12-31 in the {} calendar, found '{}'",
      calendar_name(calendar), text);
}

std::vector<size_t> usable_seasons(const Task& record) {
  std::vector<size_t> rows = complete_seasons(record);
  if (rows.size() > least_seasons) return rows;
  std::string reasons;
  for (const std::string& note : record.target.series.notes)
    if (note.starts_with("Dropped")) reasons += " " + note;
  throw DataError(
      "the record is too short: expected at least {} years with the target season and every predictor, found {}.{}",
      least_seasons + 1, rows.size(), reasons);
}

TrainingPeriod period_of(std::vector<size_t> rows) { return {rows.back() + 1, std::move(rows)}; }

size_t evidence_gap(const Task& record, const Settings& settings) {
  // How many cases the training period is to give, by the values that each costs.
  constexpr size_t for_stations = 5000, for_fields = 700, for_large_fields = 300, large_field = 50'000;
  if (record.seasonal()) return 1;
  const Series& series = record.target.series;
  const size_t rows = training_rows(series.time, settings.hindcast), places = trained_locations(series, rows).size();
  const size_t wanted = places <= Frame::few_places                       ? for_stations
                        : places * *settings.forecast.leads < large_field ? for_fields
                                                                          : for_large_fields;
  return std::max<size_t>(1, rows / wanted);
}

/// Steps are validated by walking forward through the end of the period; a blend needs more of that than a single
/// model does. Seasons are too few for that, so every one is held out in turn.
Round validated(const Task& record, const Settings& settings, TrainingPeriod period) {
  Round round{.fit = {std::move(period)}};
  const std::vector<size_t>& seasons = round.fit.training.chosen;
  for (size_t fold = 0, folds = std::min<size_t>(settings.seasonal.folds, seasons.size()); fold < folds; ++fold) {
    std::vector<size_t> kept;
    std::vector<Case> held;
    for (size_t i = 0; i < seasons.size(); ++i)
      i % folds == fold ? held.push_back({&record, seasons[i] - 1}) : kept.push_back(seasons[i]);
    round.validation.push_back({period_of(std::move(kept)), std::move(held)});
  }
  if (record.seasonal()) return round;
  const size_t end = round.fit.training.end, gap = evidence_gap(record, settings);
  const std::vector<size_t> present = rows_with_data(record.target.series, end);
  const auto after = [&](size_t count) { return count == present.size() ? end : present[count - 1] + 1; };
  const bool blending = settings.model.kind == "auto";
  for (const RowRange block : forward_blocks(present.size(), blending ? 40 : 30, blending ? 2 : 1)) {
    Split& split = round.validation.emplace_back(Split{{after(block.first)}});
    for (size_t row = split.training.end - 1; row + 1 < after(block.end); row += gap)
      if (const size_t stop = record.target.series.time.trajectory_end(row);
          stop >= end || row + *settings.forecast.leads < stop)
        split.cases.push_back({&record, row});
  }
  return round;
}

size_t training_seasons(const TimeAxis& time, const std::vector<size_t>& rows, const std::string& train_until) {
  const Period until = parse_train_until(train_until, time.calendar);
  // A season belongs to its last month, and files may bound it by the middle of that.
  const auto trains = [&](size_t row) { return time.periods[row].end - 18 * seconds_per_day < until.end; };
  const size_t count = std::ranges::count_if(rows, trains);
  if (count >= least_seasons && count < rows.size()) return count;
  throw DataError(
      "hindcast.train_until = \"{}\": expected at least {} years to train on and 1 to test, found {} and {}; choose "
      "a year from {} to {}",
      train_until, least_seasons, count, rows.size() - count, year_of(time, rows[least_seasons - 1]),
      year_of(time, rows.back()) - 1);
}

std::vector<Split> leaving_out(const Task& record, const std::vector<size_t>& rows, const HindcastSettings& settings) {
  const size_t before = (settings.leave_out - 1) / 2, after = settings.leave_out / 2;
  std::vector<Split> splits;
  for (size_t i = 0; i < rows.size(); i += *settings.every) {
    std::vector<size_t> kept = rows;
    std::erase_if(kept, [&](size_t row) { return row + before >= rows[i] && row <= rows[i] + after; });
    if (kept.size() < least_seasons) {
      throw DataError("hindcast.leave_out = {}: expected at least {} years left to train on, found {}; leave out fewer",
                      settings.leave_out, least_seasons, kept.size());
    }
    splits.push_back({period_of(std::move(kept)), {{&record, rows[i] - 1}}});
  }
  return splits;
}

/// Each fit sees all that came before its first case.
std::vector<Split> going_forward(const Task& record, const std::vector<size_t>& seasons, const Settings& settings) {
  const TimeAxis& time = record.target.series.time;
  const HindcastSettings& hindcast = settings.hindcast;
  const size_t first =
      record.seasonal() ? training_seasons(time, seasons, hindcast.train_until) : training_rows(time, hindcast);
  const size_t end = record.seasonal() ? seasons.size() : time.size() + 1 - *settings.forecast.leads;
  std::vector<Split> splits;
  for (size_t i = first; i < end; i += *hindcast.every) {
    if (splits.empty() || std::ssize(splits.back().cases) == hindcast.refit_every)
      splits.push_back({record.seasonal() ? period_of({seasons.data(), seasons.data() + i}) : TrainingPeriod{i}});
    splits.back().cases.push_back({&record, (record.seasonal() ? seasons[i] : i) - 1});
  }
  return splits;
}

}  // namespace

size_t training_rows(const TimeAxis& time, const HindcastSettings& settings) {
  // Of several trajectories the last is tested, once its start has filled the windows.
  if (const size_t start = time.restarts.empty() ? 0 : time.trajectory_start(time.size() - 1);
      settings.train_until.empty())
    return std::max(time.size() - time.size() / 5, start + (time.size() - start + 4) / 5);
  return time.rows_before(parse_train_until(settings.train_until, time.calendar).end);
}

Schedule Schedule::of(const Task& record, const Settings& settings) {
  Schedule schedule{.cumulative = !record.seasonal(), .evidence_gap = eofcast::evidence_gap(record, settings)};
  const std::vector<size_t> seasons = record.seasonal() ? usable_seasons(record) : std::vector<size_t>();
  for (Split& split : settings.hindcast.leave_out > 0 ? leaving_out(record, seasons, settings.hindcast)
                                                      : going_forward(record, seasons, settings)) {
    const bool has_evidence = schedule.cumulative && !schedule.hindcasts.empty();
    schedule.hindcasts.push_back(has_evidence ? Round{} : validated(record, settings, split.training));
    schedule.hindcasts.back().fit = std::move(split);
  }
  schedule.last =
      schedule.cumulative ? Round{.fit = {{record.target.series.time.size()}}} : whole_record(record, settings);
  return schedule;
}

Round Schedule::whole_record(const Task& record, const Settings& settings) {
  return validated(
      record, settings,
      record.seasonal() ? period_of(usable_seasons(record)) : TrainingPeriod{record.target.series.time.size()});
}

// The test gets a fifth of the steps that have data, or a third of the far fewer seasons.
std::string default_train_until(const Task& record) {
  const TimeAxis& time = record.target.series.time;
  if (record.seasonal()) {
    const std::vector<size_t> rows = usable_seasons(record);
    return fmt::format("{:04}", year_of(time, rows[std::max(least_seasons, rows.size() * 2 / 3) - 1]));
  }
  if (!time.dated()) return std::to_string(time.stamps[training_rows(time, {}) - 1]);
  const std::vector<size_t> rows = rows_with_data(record.target.series, time.size());
  const size_t last = rows.empty() ? 0 : rows[rows.size() - rows.size() / 5 - 1];
  // A bare date would cover the rest of its day.
  return time.label(last) + (training_rows(time, {time.label(last)}) == last + 1 ? "" : "T00:00:00");
}

std::vector<size_t> rows_with_data(const Series& series, size_t rows) {
  std::vector<size_t> found;
  for (size_t row = 0; row < rows; ++row) {
    if (has_value(series.values.row(row))) found.push_back(row);
  }
  return found;
}

std::vector<size_t> trained_locations(const Series& series, size_t rows) {
  std::vector<size_t> locations;
  for (size_t location = 0; location < series.space.size(); ++location) {
    size_t row = 0;
    while (row < rows && std::isnan(series.values(row, location))) ++row;
    if (row < rows) locations.push_back(location);
  }
  return locations;
}

std::vector<RowRange> forward_blocks(size_t rows, size_t percent, size_t count) {
  const size_t judged = rows * percent / 100, first = rows - judged;
  std::vector<RowRange> blocks(count);
  for (size_t i = 0; i < count; ++i) blocks[i] = {first + judged * i / count, first + judged * (i + 1) / count};
  return blocks;
}

std::string describe(const Schedule& schedule, const HindcastSettings& settings) {
  const Split& first = schedule.hindcasts.front().fit;
  const TimeAxis& time = first.cases.front().target().time;
  if (const size_t rows = first.training.end; !time.restarts.empty())
    return fmt::format(
        "Trained on {}, in the earlier trajectories and up to {} of the last, and tested on the {} after them.",
        counted(rows, "step"), time.label(rows - 1), time.size() - rows);
  if (const size_t rows = first.training.end; first.training.chosen.empty())
    return fmt::format("Trained on {} from {} to {}, and tested on the {} after them.", counted(rows, "step"),
                       time.label(0), time.label(rows - 1), time.size() - rows);
  std::vector<size_t> predicted;
  for (const Round& round : schedule.hindcasts)
    for (const Case issue : round.fit.cases) predicted.push_back(issue.row + 1);
  if (settings.leave_out > 0) {
    return fmt::format(
        "Cross-validation predicts {}, leaving out {} around each. It trains on later years too, so it is not what a "
        "forecaster could have issued at the time.",
        list_years(time, predicted), counted(settings.leave_out, "year"));
  }
  const size_t fits = schedule.hindcasts.size();
  return fmt::format("The hindcast trains on {} and predicts {}, {}.", list_years(time, first.training.chosen),
                     list_years(time, predicted),
                     fits == 1 ? "all with one fit" : fmt::format("in {} fits, each on all earlier years", fits));
}

}  // namespace eofcast
