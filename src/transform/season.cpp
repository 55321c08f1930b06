#include "transform/season.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/error.hpp"

namespace eofcast {
namespace {

/// Files bound a season by its first and last days or by the middles of its months, so bounds this near agree.
constexpr Instant bound_tolerance = 17 * seconds_per_day;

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
  if (time.step.seconds > 0 && time.steps_per_year() > 1.5) return short_steps(time, season);
  Makeup makeup = single_row(time, season);
  return makeup.shares.empty() ? whole_months(time, season) : makeup;
}

/// What the mean of the rows is multiplied by to give their sum.
double rows_in_sum(const TimeAxis& time, const Makeup& makeup, const std::string& label) {
  if (makeup.shares.size() == 1) return 1;
  if (time.step.seconds > 0)
    return static_cast<double>(makeup.period.end - makeup.period.start) / static_cast<double>(time.step.seconds);
  if (time.periods[makeup.first + 1].start < time.periods[makeup.first].end) {
    throw UsageError(
        "{}: its rows are overlapping seasons, whose sum would count months twice; use statistic = \"mean\"", label);
  }
  return static_cast<double>(makeup.shares.size());
}

std::vector<float> combined(const Series& series, const Makeup& makeup, double factor) {
  std::vector<double> sums(series.values.columns());
  double total = 0;
  for (size_t i = 0; i < makeup.shares.size(); ++i) {
    const auto row = series.values.row(makeup.first + i);
    for (size_t c = 0; c < sums.size(); ++c) sums[c] += makeup.shares[i] * row[c];
    total += makeup.shares[i];
  }
  std::vector<float> values(sums.size(), missing_value);
  for (size_t c = 0; total > 0 && c < sums.size(); ++c)
    if (std::isfinite(sums[c])) values[c] = static_cast<float>(sums[c] * factor / total);
  return values;
}

}  // namespace

Period season_period(Season season, int year, Calendar calendar) {
  const int last_month = (season.first_month + season.length - 2) % 12 + 1;
  const Instant last = to_instant({.year = year, .month = last_month}, calendar);
  return {add_months(last, 1 - season.length, calendar), add_months(last, 1, calendar)};
}

bool is_whole_year(const TimeAxis& time, Period period) {
  return time.step.seconds == 0 && period.end - period.start >= 360 * seconds_per_day;
}

int closing_year(Period period, Calendar calendar) {
  return to_date(period.end - std::min(bound_tolerance + 1, period.end - period.start), calendar).year;
}

Series seasons_of(const Series& series, Season season, Statistic statistic, const std::string& label) {
  const TimeAxis& time = series.time;
  if (time.size() == 0)
    throw DataError("{}: expected a record with a {} season, found no rows", label, describe(season));
  Series result{series.variable, {.calendar = time.calendar, .step = {.months = 12}}, series.space, {}, series.notes};
  std::vector<float> values;
  size_t rows = 0;
  const int last_year = to_date(time.periods.back().end, time.calendar).year;
  for (int year = to_date(time.periods.front().start, time.calendar).year; year <= last_year; ++year) {
    const Period period = season_period(season, year, time.calendar);
    const Makeup makeup = makeup_of(time, period);
    const bool found = !makeup.shares.empty();
    const auto row =
        combined(series, makeup, found && statistic == Statistic::sum ? rows_in_sum(time, makeup, label) : 1);
    const bool observed = std::ranges::any_of(row, [](float value) { return !std::isnan(value); });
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
  if (is_whole_year(time, time.periods[0]) && season.length < 12)
    result.notes.push_back(
        fmt::format("Since {} has one row a year, each is taken as the {} season that ends in that year.", label,
                    describe(season)));
  return result;
}

}  // namespace eofcast
