#include "transform/seasonal_task.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "transform/guidance.hpp"
#include "transform/rain_statistics.hpp"
#include "transform/season.hpp"

namespace eofcast {
namespace {

/// "Aug 2020", or "Dec 2019-Feb 2020".
std::string months_of(Period period, Calendar calendar) {
  // Some files bound a season by the middles of its months.
  const Instant margin = std::min(14 * seconds_per_day, (period.end - period.start) / 2);
  const Date first = to_date(period.start + margin, calendar), last = to_date(period.end - margin, calendar);
  std::string end = fmt::format("{} {}", describe(Season{last.month, 1}), last.year);
  if (first.year == last.year && first.month == last.month) return end;
  const std::string start = describe(Season{first.month, 1});
  return first.year == last.year ? fmt::format("{}-{}", start, end) : fmt::format("{} {}-{}", start, first.year, end);
}

/// With no season of its own, a predictor in months or years gives its rows as they are, and one in days or weeks
/// the month before the target season.
Series predictor_seasons(const Input& input, Season target, bool known_ahead) {
  if (input.season) return seasons_of(input);
  if (known_ahead) return seasons_of(input.series, target, input.statistic, input.label, input.rain);
  const TimeAxis& time = input.series.time;
  if (time.step.months == 0 || is_of_daily_rain(input.statistic))
    return seasons_of(input.series, {(target.first_month + 10) % 12 + 1, 1}, input.statistic, input.label, input.rain);
  Series rows = input.series;
  if (is_whole_year(time, time.periods.at(0))) {
    rows.notes.push_back(
        fmt::format("Since {} has one row a year and no season, a row is known only when its year ends. To pair it "
                    "with the target season of the same year, set its season to the months that it was measured in.",
                    input.label));
  }
  return rows;
}

void reduce_to_boxes(Input& input) {
  Series& series = input.series;
  std::vector<std::string> names;
  Matrix<float> means(series.time.size(), input.boxes.size());
  for (const auto& [name, box] : input.boxes) {
    const Region region{name, series.space.locations_in(box)};
    if (region.locations.empty()) {
      throw DataError("{}: expected data in its box \"{}\", found none; check the box's latitude and longitude",
                      input.label, name);
    }
    for (size_t row = 0; row < means.rows(); ++row)
      means(row, names.size()) = region_mean(series.values.row(row), series.space, region);
    names.push_back(name);
  }
  series.space = Space::of_stations(std::move(names));
  series.values = std::move(means);
}

/// The row of a predictor that belongs to a target season, and whether it has arrived. An older one never stands in.
struct PairedRow {
  size_t row = 0;
  bool arrived = false;

  PairedRow(const Input& predictor, Season season, int year) {
    const Series& series = predictor.series;
    const Period period = season_period(season, year, series.time.calendar);
    const RowRange known = predictor.known_about(period, period.start, series.time.calendar);
    row = std::max<size_t>(known.end, 1) - 1;
    arrived = known.end > 0 && row < series.time.size() && has_value(series.values.row(row));
  }
};

/// The latest season that the newest start of any guidance is for; 0 if none.
int final_guided_year(const Task& task) {
  const Calendar calendar = task.target.series.time.calendar;
  int final = 0;
  for (const Guidance& guidance : task.guidance) {
    const int newest = guidance.starts.empty() ? 0 : to_date(guidance.starts.back().time, calendar).year;
    for (int year = newest; newest > 0 && year <= newest + 2; ++year) {
      const Period season = season_period(*task.target.season, year, calendar);
      if (start_for(guidance, season.start, season, calendar) != nullptr) final = std::max(final, year);
    }
  }
  return final;
}

/// The year after the target's last, or the latest for which every predictor has arrived.
int final_year(const Task& task) {
  const TimeAxis& target = task.target.series.time;
  const int next = year_of(target, target.size() - 1) + 1;
  if (task.predictors.empty()) return std::max(next, final_guided_year(task));
  const TimeAxis& time = task.predictors.front().series.time;
  // A season can end two calendar years after a predictor that comes just before it.
  int year = std::max(next, year_of(time, time.size() - 1) + 2);
  const auto arrived = [&](const Input& predictor) { return PairedRow(predictor, *task.target.season, year).arrived; };
  while (year > next && !std::ranges::all_of(task.predictors, arrived)) --year;
  return year;
}

void pad(Series& target, Season season, int until_year) {
  TimeAxis& time = target.time;
  const size_t last = time.size() - 1;
  const int last_year = year_of(time, last);
  for (int year = last_year + 1; year <= until_year; ++year) {
    time.stamps.push_back(time.stamp_after(last, year - last_year));
    time.periods.push_back(season_period(season, year, time.calendar));
  }
  time.stamps.insert(time.stamps.begin(), add_months(time.stamps.front(), -12, time.calendar));
  time.periods.insert(time.periods.begin(), season_period(season, year_of(time, 0) - 1, time.calendar));
  Matrix<float> values(time.size(), target.space.size(), missing_value);
  std::ranges::copy(target.values.flat(), values.row(1).begin());
  target.values = std::move(values);
}

/// Puts a predictor on the target's rows, and moves each row's `init` up to it.
void line_up(Input& predictor, Task& task) {
  const TimeAxis &time = task.target.series.time, &own = predictor.series.time;
  Matrix<float> values(time.size(), predictor.series.space.size(), missing_value);
  for (size_t row = 0; row + 1 < time.size(); ++row) {
    const PairedRow pairing(predictor, *task.target.season, year_of(time, row + 1));
    const size_t held = std::min(pairing.row, own.size() - 1);
    predictor.row_names.push_back(months_of(own.period_after(held, pairing.row - held), own.calendar));
    if (!pairing.arrived) continue;
    std::ranges::copy(predictor.series.values.row(held), values.row(row).begin());
    // Model output is stamped with the season that it forecasts, and all we know is that it came before.
    const Instant stamp = predictor.known_ahead ? time.periods[row + 1].start - seconds_per_day
                                                : convert_calendar(own.stamps[held], own.calendar, time.calendar);
    task.inits[row] = std::max(task.inits[row], stamp);
  }
  predictor.series.time = time;
  predictor.series.values = std::move(values);
}

void note_pairings(const Task& task, std::vector<std::string>& notes) {
  const Series& target = task.target.series;
  const auto observed = [&](size_t row) { return has_value(target.values.row(row)); };
  size_t end = target.time.size();
  while (!observed(end - 1)) --end;
  const auto note_dropped = [&](const std::string& reason, const auto& lacks) {
    std::vector<size_t> rows;
    for (size_t row = 1; row < end; ++row)
      if (lacks(row)) rows.push_back(row);
    if (!rows.empty())
      notes.push_back(
          fmt::format("Dropped {} {}: {}.", counted(rows.size(), "year"), reason, list_years(target.time, rows)));
  };
  note_dropped("in which the target season is incomplete", [&](size_t row) { return !observed(row); });
  const std::vector<size_t> kept = complete_seasons(task);
  for (const Input& predictor : task.predictors) {
    note_dropped("for lack of " + predictor.label,
                 [&](size_t row) { return observed(row) && !has_value(predictor.series.values.row(row - 1)); });
    if (kept.empty()) continue;
    notes.push_back(
        fmt::format("The target for {} is paired with {} for {}, and so on each year{}.",
                    months_of(target.time.periods[kept.back()], target.time.calendar), predictor.label,
                    predictor.row_names[kept.back() - 1],
                    predictor.known_ahead ? "; the recipe declares it a forecast made before the season" : ""));
  }
}

}  // namespace

Task task_of_seasons(const Task& task, const std::vector<int>& model_output) {
  std::vector<std::string> notes;
  const auto with_seasons = [&](const Input& input, Series seasons) {
    notes.insert(notes.end(), seasons.notes.begin() + std::ssize(input.series.notes), seasons.notes.end());
    return Input{input.label, std::move(seasons), input.season, input.statistic, input.boxes};
  };
  Task seasons{.target = with_seasons(task.target, seasons_of(task.target)),
               .indices = task.indices,
               .guidance = task.guidance,
               .simulations = task.simulations};
  const Season season = *task.target.season;
  for (const Input& input : task.predictors) {
    const bool known_ahead = input.known_ahead || std::ranges::count(model_output, seasons.predictors.size() + 1) > 0;
    Input& predictor =
        seasons.predictors.emplace_back(with_seasons(input, predictor_seasons(input, season, known_ahead)));
    predictor.known_ahead = known_ahead;
    if (!predictor.boxes.empty()) reduce_to_boxes(predictor);
  }
  pad(seasons.target.series, season, final_year(seasons));
  seasons.inits = seasons.target.series.time.stamps;
  for (Input& predictor : seasons.predictors) line_up(predictor, seasons);
  const TimeAxis& time = seasons.target.series.time;
  for (const Guidance& guidance : seasons.guidance) {
    for (size_t row = 0; row + 1 < time.size(); ++row)
      if (const Guidance::Start* start =
              start_for(guidance, time.periods[row + 1].start, time.periods[row + 1], time.calendar))
        seasons.inits[row] = std::max(seasons.inits[row], start->known);
  }
  note_pairings(seasons, notes);
  seasons.target.series.notes = std::move(notes);
  return seasons;
}

int year_of(const TimeAxis& time, size_t row) { return closing_year(time.periods[row], time.calendar); }

std::vector<size_t> complete_seasons(const Task& seasons) {
  std::vector<size_t> rows;
  for (size_t row = 1; row < seasons.target.series.time.size(); ++row) {
    const auto arrived = [&](const Input& predictor) { return has_value(predictor.series.values.row(row - 1)); };
    if (has_value(seasons.target.series.values.row(row)) && std::ranges::all_of(seasons.predictors, arrived))
      rows.push_back(row);
  }
  return rows;
}

std::string list_years(const TimeAxis& time, const std::vector<size_t>& rows) {
  std::string text;
  for (size_t first = 0, last = 0; first < rows.size(); first = ++last) {
    while (last + 1 < rows.size() && rows[last + 1] == rows[last] + 1) ++last;
    if (first > 0) text += last + 1 == rows.size() ? " and " : ", ";
    text += std::to_string(year_of(time, rows[first]));
    if (last > first) text += fmt::format("-{}", year_of(time, rows[last]));
  }
  return text;
}

}  // namespace eofcast
