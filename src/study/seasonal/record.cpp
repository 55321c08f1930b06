#include "study/seasonal/record.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/seasonal/seasonal_study.hpp"
#include "transform/season.hpp"

namespace eofcast::seasonal {
namespace {

/// The same date in another calendar, or the nearest one before it.
Instant converted(Instant instant, Calendar from, Calendar to) {
  Date date = to_date(instant, from);
  date.day = std::min(date.day, days_in_month(date.year, date.month, to));
  return to_instant(date, to);
}

/// "Aug 2020", or "Dec 2019-Feb 2020".
std::string months_of(Period period, Calendar calendar) {
  const Instant margin = std::min(14 * seconds_per_day, (period.end - period.start) / 2);
  const Date first = to_date(period.start + margin, calendar), last = to_date(period.end - margin, calendar);
  std::string end = fmt::format("{} {}", describe(Season{last.month, 1}), last.year);
  if (first.year == last.year && first.month == last.month) return end;
  const std::string start = describe(Season{first.month, 1});
  return first.year == last.year ? fmt::format("{}-{}", start, end) : fmt::format("{} {}-{}", start, first.year, end);
}

/// With no season of its own, a predictor in months or years gives its rows as they are, and one in days or weeks
/// the month before the target season.
Series predictor_seasons(const Input& input, Season target, bool model_output) {
  if (input.season) return season_values(input);
  if (model_output) return seasons_of(input.series, target, input.statistic, input.label);
  if (const TimeAxis& time = input.series.time; time.step.months > 0) {
    Series rows = input.series;
    if (is_whole_year(time, time.periods.at(0))) {
      rows.notes.push_back(
          fmt::format("Since {} has one row a year and no season, a row is known only when its year ends. To pair it "
                      "with the target season of the same year, set its season to the months that it was measured in.",
                      input.label));
    }
    return rows;
  }
  return seasons_of(input.series, {(target.first_month + 10) % 12 + 1, 1}, input.statistic, input.label);
}

void reduce_to_boxes(Series& series, const Input& input) {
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

}  // namespace

Series season_values(const Input& input) {
  if (!input.season) throw UsageError("{}: expected a season, found none", input.label);
  return seasons_of(input.series, *input.season, input.statistic, input.label);
}

std::string list_years(const std::vector<int>& years) {
  std::string text;
  for (size_t first = 0, last = 0; first < years.size(); first = ++last) {
    while (last + 1 < years.size() && years[last + 1] == years[last] + 1) ++last;
    if (first > 0) text += last + 1 == years.size() ? " and " : ", ";
    text += first == last ? std::to_string(years[first]) : fmt::format("{}-{}", years[first], years[last]);
  }
  return text;
}

void note_places(std::vector<std::string>& notes, const std::vector<size_t>& places, const Space& space,
                 const std::string& source, const std::string& fate) {
  constexpr size_t most_names = 30;
  if (places.empty()) return;
  std::string names;
  for (size_t i = 0; !space.is_grid() && i < std::min(places.size(), most_names); ++i)
    names += (i == 0 ? " (" : ", ") + space.names[places[i]];
  if (!names.empty())
    names += places.size() > most_names ? fmt::format(" and {} more)", places.size() - most_names) : ")";
  notes.push_back(fmt::format("At {} of the {} of {}{}, {}.", places.size(), counted(space.size(), "location"), source,
                              names, fate));
}

Record::Record(const Task& task, const SeasonalSettings& settings)
    : season_(task.target.season.value_or(Season{})), target_(season_values(task.target)) {
  const auto keep_new_notes = [&](const Series& seasons, const Input& input) {
    notes_.insert(notes_.end(), seasons.notes.begin() + input.series.notes.size(), seasons.notes.end());
  };
  keep_new_notes(target_, task.target);
  layout_.target = {task.target.label, target_.variable, target_.space};
  for (const Input& input : task.predictors) {
    const bool model_output = std::ranges::count(settings.model_output, predictors_.size() + 1) > 0;
    Series seasons = predictor_seasons(input, season_, model_output);
    keep_new_notes(seasons, input);
    if (!input.boxes.empty()) reduce_to_boxes(seasons, input);
    layout_.predictors.push_back({input.label, seasons.variable, seasons.space, !input.boxes.empty()});
    predictors_.push_back({std::move(seasons), model_output});
  }
}

int Record::closing_year_of(size_t row) const { return closing_year(target_.time.periods[row], calendar()); }

int Record::newest_year() const {
  if (predictors_.empty()) return last_year() + 1;
  const TimeAxis& time = predictors_[0].seasons.time;
  // A season can end two calendar years after a predictor that comes just before it.
  int year = std::max(last_year(), closing_year(time.periods.back(), time.calendar) + 2);
  while (year > last_year() && !outlook(year)) --year;
  return year;
}

std::span<const float> Record::target_row(int year) const {
  if (year < first_year() || year > last_year()) return {};
  const auto row = target_.values.row(year - first_year());
  return has_value(row) ? row : std::span<const float>();
}

Instant Record::deadline(size_t predictor, int year) const {
  const Period period = season_period(season_, year, predictors_[predictor].seasons.time.calendar);
  return predictors_[predictor].model_output ? period.end : period.start;
}

std::optional<size_t> Record::predictor_row(size_t predictor, int year) const {
  const Series& seasons = predictors_[predictor].seasons;
  const Instant limit = deadline(predictor, year);
  const size_t known = seasons.time.rows_known_at(limit);
  // A row is stale if the one after it would have been known too.
  if (known == 0 || seasons.time.period_after(known - 1, 1).end <= limit || !has_value(seasons.values.row(known - 1)))
    return std::nullopt;
  return known - 1;
}

std::string Record::predictor_season(size_t predictor, int year) const {
  const TimeAxis& time = predictors_[predictor].seasons.time;
  const Instant limit = deadline(predictor, year);
  const size_t row = std::max<size_t>(time.rows_known_at(limit), 1) - 1;
  size_t lead = 0;
  while (time.period_after(row, lead + 1).end <= limit) ++lead;
  return fmt::format("{} for {}", layout_.predictors[predictor].label,
                     months_of(time.period_after(row, lead), time.calendar));
}

std::optional<Outlook> Record::outlook(int year) const {
  Outlook result{.year = year, .previous = target_row(year - 1)};
  for (size_t p = 0; p < predictors_.size(); ++p) {
    const std::optional<size_t> row = predictor_row(p, year);
    if (!row) return std::nullopt;
    result.predictors.push_back(predictors_[p].seasons.values.row(*row));
  }
  return result;
}

std::vector<Example> Record::examples() const {
  std::vector<Example> result;
  for (int year = first_year(); year <= last_year(); ++year) {
    std::optional<Outlook> known = outlook(year);
    if (known && !target_row(year).empty()) result.push_back({std::move(*known), target_row(year)});
  }
  return result;
}

Instant Record::valid_time(int year) const {
  if (year < first_year()) return add_months(target_.time.stamps[0], 12 * (year - first_year()), calendar());
  const int held = std::min(year, last_year());
  return target_.time.stamp_after(held - first_year(), year - held);
}

Instant Record::init(int year) const {
  Instant latest = valid_time(year - 1);
  for (size_t p = 0; p < predictors_.size(); ++p) {
    const TimeAxis& time = predictors_[p].seasons.time;
    const std::optional<size_t> row = predictor_row(p, year);
    if (!row) continue;
    // Model output is stamped with the season that it forecasts, and all we know is that it came before.
    latest =
        std::max(latest, predictors_[p].model_output ? season_period(season_, year, calendar()).start - seconds_per_day
                                                     : converted(time.stamps[*row], time.calendar, calendar()));
  }
  return latest;
}

Instant Record::last_month(int year) const {
  return add_months(season_period(season_, year, calendar()).end, -1, calendar());
}

std::vector<std::string> Record::notes() const {
  std::vector<std::string> notes = notes_;
  const auto report = [&](const std::string& reason, const auto& lacks) {
    std::vector<int> years;
    for (int year = first_year(); year <= last_year(); ++year)
      if (lacks(year)) years.push_back(year);
    if (!years.empty())
      notes.push_back(fmt::format("Dropped {} {}: {}.", counted(years.size(), "year"), reason, list_years(years)));
  };
  report("in which the target season is incomplete", [&](int year) { return target_row(year).empty(); });
  const std::vector<Example> kept = examples();
  for (size_t p = 0; p < predictors_.size(); ++p) {
    report("for lack of " + layout_.predictors[p].label,
           [&](int year) { return !target_row(year).empty() && !has_predictor(p, year); });
    if (kept.empty()) continue;
    const int year = kept.back().outlook.year;
    notes.push_back(
        fmt::format("The target for {} is paired with {}, and so on each year{}.",
                    months_of(season_period(season_, year, calendar()), calendar()), predictor_season(p, year),
                    predictors_[p].model_output ? "; the recipe declares it a forecast made before the season" : ""));
  }
  return notes;
}

}  // namespace eofcast::seasonal
