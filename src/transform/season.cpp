#include "transform/season.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"
#include "data/rate.hpp"
#include "transform/rain_statistics.hpp"

namespace eofcast {
namespace {

/// Files bound a season by its first and last days or by the middles of its months, so bounds this near agree.
constexpr Instant bound_tolerance = 17 * seconds_per_day;
/// The share of a season's days or weeks that a place may lack.
constexpr double gap_tolerance = 0.1;

struct SeasonRule {
  Season season;
  Statistic statistic;
  RainRules rain;
};

/// The rows that make up one season, and the share of each that counts. There are none if the season is incomplete.
struct Makeup {
  size_t first = 0;
  std::vector<double> shares;
  Period period;
  Instant stamp = 0;
};

/// A row that is the season already: a running season, or one row a year.
Makeup single_row(const TimeAxis& time, Period season) {
  for (size_t row = time.rows_known_at(season.end - bound_tolerance); row < time.size(); ++row) {
    const Period period = time.periods[row];
    if (period.start >= season.end) break;
    if (std::abs(period.start - season.start) <= bound_tolerance &&
        std::abs(period.end - season.end) <= bound_tolerance)
      return {row, {1.0}, {season.start, std::max(season.end, period.end)}, time.stamps[row]};
    if (is_whole_year(time, period) && season.end <= period.end)
      return {row, {1.0}, season, add_months(season.end, -1, time.calendar)};
  }
  return {};
}

Makeup whole_months(const TimeAxis& time, Period season) {
  const size_t end = time.rows_known_at(season.end);
  size_t first = end;
  while (first > 0 && time.periods[first - 1].start >= season.start) --first;
  if (first == end || time.periods[first].start != season.start || time.periods[end - 1].end != season.end) return {};
  for (size_t row = first + 1; row < end; ++row)
    if (time.periods[row].start > time.periods[row - 1].end) return {};
  return {first, std::vector<double>(end - first, 1.0), season, time.stamps[end - 1]};
}

/// Days or weeks. A row that starts before the season counts in part. One that ends after it is not yet known when
/// the season ends, so the others stand in for it.
Makeup short_steps(const TimeAxis& time, Period season) {
  const size_t first = time.rows_known_at(season.start), end = time.rows_known_at(season.end);
  const Instant step = time.step.seconds;
  if (first == end || time.periods[first].end - step > season.start || time.periods[end - 1].end + step <= season.end)
    return {};
  Makeup makeup{first, std::vector<double>(end - first, 1.0), season, time.stamps[end - 1]};
  makeup.shares[0] = static_cast<double>(time.periods[first].end - season.start) / static_cast<double>(step);
  return makeup;
}

Makeup makeup_of(const TimeAxis& time, Period season) {
  if (time.step.within_months) return whole_months(time, season);
  if (time.step.seconds > 0 && time.steps_per_year() > 1.5) return short_steps(time, season);
  Makeup makeup = single_row(time, season);
  return makeup.shares.empty() ? whole_months(time, season) : makeup;
}

/// Weights the rows for their sum, and returns what their weighted mean is multiplied by to give it.
double weigh_for_sum(Makeup& makeup, const TimeAxis& time, Season season, const std::optional<Rate>& rate,
                     const std::string& label) {
  const size_t rows = makeup.shares.size();
  const bool months = rows > 1 && (time.step.seconds == 0 || time.step.within_months);
  if (months && time.periods[makeup.first + 1].start < time.periods[makeup.first].end) {
    throw UsageError(
        "{}: its rows are overlapping seasons, whose sum would count months twice; use statistic = \"mean\"", label);
  }
  const auto seconds = [](Period period) { return static_cast<double>(period.end - period.start); };
  if (!rate) {
    return rows == 1 || months ? static_cast<double>(rows)
                               : seconds(makeup.period) / static_cast<double>(time.step.seconds);
  }
  if (rate->per.months > 0) return static_cast<double>(season.length) / rate->per.months;
  for (size_t i = 0; months && i < rows; ++i) makeup.shares[i] = seconds(time.periods[makeup.first + i]);
  const Period whole = season_period(season, closing_year(makeup.period, time.calendar), time.calendar);
  return seconds(whole) / static_cast<double>(rate->per.seconds);
}

/// The weighted mean of the rows that each place has, times `factor`. Adds to `patched` those that lacked some.
std::vector<float> combined(const Series& series, const Makeup& makeup, double factor, size_t& patched) {
  std::vector<double> sums(series.values.columns()), lacking(sums.size());
  double total = 0;
  for (size_t i = 0; i < makeup.shares.size(); ++i) {
    const auto row = series.values.row(makeup.first + i);
    for (size_t c = 0; c < sums.size(); ++c) {
      sums[c] += std::isfinite(row[c]) ? makeup.shares[i] * row[c] : 0;
      lacking[c] += std::isfinite(row[c]) ? 0 : makeup.shares[i];
    }
    total += makeup.shares[i];
  }
  // Months differ too much for the others to stand in for one.
  const double allowed = series.time.step.seconds > 0 ? gap_tolerance * total : 0;
  std::vector<float> values(sums.size(), missing_value);
  for (size_t c = 0; total > 0 && c < sums.size(); ++c) {
    if (lacking[c] > allowed) continue;
    values[c] = static_cast<float>(sums[c] * factor / (total - lacking[c]));
    patched += lacking[c] > 0 ? 1 : 0;
  }
  return values;
}

/// A statistic of daily rain at each place. Adds to `patched` those that lacked some days.
std::vector<float> of_daily_rain(const Series& series, const Makeup& makeup, const SeasonRule& rule, double millimetres,
                                 size_t& patched) {
  std::vector<float> values(series.values.columns(), missing_value), days(makeup.shares.size());
  for (size_t c = 0; !days.empty() && c < values.size(); ++c) {
    double lacking = 0;
    for (size_t day = 0; day < days.size(); ++day) {
      days[day] = static_cast<float>(series.values(makeup.first + day, c) * millimetres);
      lacking += std::isnan(days[day]) ? 1 : 0;
    }
    if (lacking > gap_tolerance * static_cast<double>(days.size())) continue;
    values[c] = rain_statistic(days, rule.statistic, rule.rain);
    patched += lacking > 0 && rule.statistic == Statistic::wet_days ? 1 : 0;
  }
  return values;
}

void note_seasons_without_onset(Series& seasons, const std::string& label) {
  size_t count = 0;
  for (size_t row = 0; row < seasons.time.size(); ++row) {
    const Period period = seasons.time.periods[row];
    const Instant days = (period.end - period.start) / seconds_per_day;
    count += std::ranges::count_if(seasons.values.row(row), [&](float day) { return day > static_cast<float>(days); });
  }
  if (count > 0)
    seasons.notes.push_back(
        fmt::format("For {} of {}, counted over years and places, the rains never began, and the onset is taken as the "
                    "day after the season.",
                    counted(count, "season"), label));
}

/// Says what was assumed in making `seasons` of `series`.
void add_notes(Series& seasons, const Series& series, const SeasonRule& rule, size_t patched,
               const std::string& label) {
  const Season season = rule.season;
  if (rule.statistic == Statistic::onset) note_seasons_without_onset(seasons, label);
  if (is_whole_year(series.time, series.time.periods[0]) && season.length < 12) {
    seasons.notes.push_back(
        fmt::format("Since {} has one row a year, each is taken as the {} season that ends in that year.", label,
                    describe(season)));
  }
  if (rule.statistic == Statistic::sum && seasons.variable.units != series.variable.units) {
    seasons.notes.push_back(
        fmt::format("Since {} is a rate in {}, its sum is the rate times the length of the season, in {}.", label,
                    series.variable.units, seasons.variable.units));
  }
  if (rule.statistic == Statistic::sum && series.variable.is_daily_amount) {
    seasons.notes.push_back(fmt::format(
        "Since {} holds ECMWF's mean amounts per day, its sum is that times the days of the season.", label));
  }
  if (patched > 0) {
    seasons.notes.push_back(
        fmt::format("For {} of {}, counted over years and places, up to {:.0f}% of the steps are missing, and were "
                    "taken as the mean of the season's others.",
                    counted(patched, "season"), label, 100 * gap_tolerance));
  }
}

}  // namespace

Variable season_variable(const Variable& variable, Statistic statistic) {
  if (is_of_daily_rain(statistic)) return rain_variable(statistic);
  const std::optional<Rate> rate = statistic == Statistic::sum ? rate_of(variable) : std::nullopt;
  if (!rate) return variable;
  // The standard name is that of the rate, and goes with it.
  return {variable.name, rate->amount,
          "Season's total of " + (variable.long_name.empty() ? variable.name : variable.long_name), ""};
}

Series seasons_of(const Input& input) {
  if (!input.season) throw UsageError("{}: expected a season, found none", input.label);
  return seasons_of(input.series, *input.season, input.statistic, input.label, input.rain);
}

Period season_period(Season season, int year, Calendar calendar) {
  const int last_month = (season.first_month + season.length - 2) % 12 + 1;
  const Instant last = to_instant({.year = year, .month = last_month}, calendar);
  return {add_months(last, 1 - season.length, calendar), add_months(last, 1, calendar)};
}

float days_in_season(const Input& input, int year) {
  const Period period = season_period(input.season.value_or(Season{}), year, input.series.time.calendar);
  return static_cast<float>(period.end - period.start) / seconds_per_day;
}

double last_onset(const Input& input) {
  constexpr int common_year = 2002;
  return days_in_season(input, common_year) + 0.5;
}

bool is_whole_year(const TimeAxis& time, Period period) {
  return time.step.seconds == 0 && period.end - period.start >= 360 * seconds_per_day;
}

int closing_year(Period period, Calendar calendar) {
  return to_date(period.end - std::min(bound_tolerance + 1, period.end - period.start), calendar).year;
}

Series seasons_of(const Series& series, Season season, Statistic statistic, const std::string& label,
                  const RainRules& rain) {
  const TimeAxis& time = series.time;
  const SeasonRule rule{season, statistic, rain};
  if (time.size() == 0)
    throw DataError("{}: expected a record with a {} season, found no rows", label, describe(season));
  Series result{season_variable(series.variable, statistic),
                {.calendar = time.calendar, .step = {.months = 12}},
                series.space,
                {},
                series.notes};
  std::vector<float> values;
  size_t rows = 0, patched = 0;
  const std::optional<Rate> rate = rate_of(series.variable);
  const double millimetres = is_of_daily_rain(statistic) ? millimetres_per_unit(series, statistic, label) : 0;
  const int last_year = to_date(time.periods.back().end, time.calendar).year;
  for (int year = to_date(time.periods.front().start, time.calendar).year; year <= last_year; ++year) {
    const Period period = season_period(season, year, time.calendar);
    Makeup makeup = makeup_of(time, period);
    const bool found = !makeup.shares.empty();
    const double factor = found && statistic == Statistic::sum ? weigh_for_sum(makeup, time, season, rate, label) : 1;
    const auto row = is_of_daily_rain(statistic) ? of_daily_rain(series, makeup, rule, millimetres, patched)
                                                 : combined(series, makeup, factor, patched);
    const bool observed = has_value(row);
    if (!observed && rows == 0) continue;
    values.insert(values.end(), row.begin(), row.end());
    result.time.periods.push_back(found ? makeup.period : period);
    result.time.stamps.push_back(found ? makeup.stamp : add_months(period.end, -1, time.calendar));
    if (observed) rows = result.time.size();
  }
  if (rows == 0) {
    throw DataError(
        "{}: expected a complete {} season, found none among {} rows of which the first covers {} to {}; name a season "
        "that whole rows make up",
        label, describe(season), time.size(), format_instant(time.periods[0].start, time.calendar),
        format_instant(time.periods[0].end, time.calendar));
  }
  values.resize(rows * series.values.columns());
  result.values = Matrix<float>(rows, series.values.columns(), std::move(values));
  result.time = result.time.slice(0, rows);
  add_notes(result, series, rule, patched, label);
  return result;
}

}  // namespace eofcast
