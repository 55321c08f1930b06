#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

/// Months since the year 0.
using Month = std::int64_t;

struct Span {
  Month first = 0, end = 0;
  Month length() const { return end - first; }
};

/// A tenth of a month: bounds often end on a month's last day, not at its end.
constexpr double slack = 0.1;

double position(Instant instant, Calendar calendar) {
  const Date date = to_date(instant, calendar);
  const double days = date.day - 1 + static_cast<double>(date.second) / seconds_per_day;
  return date.year * 12.0 + (date.month - 1) + days / days_in_month(date.year, date.month, calendar);
}

Month month_at(double at) { return static_cast<Month>(std::floor(at)); }

Instant start_of(Month month, Calendar calendar) {
  const Month january = floor_to(month, 12);
  return to_instant({static_cast<int>(january / 12), static_cast<int>(month - january) + 1}, calendar);
}

std::vector<Month> gaps_of(const std::vector<Month>& months) {
  std::vector<Month> gaps;
  for (size_t i = 1; i < months.size(); ++i) gaps.push_back(months[i] - months[i - 1]);
  return gaps;
}

/// Stamps of 28 or 30 days apart fall in distinct months for a while, too.
bool has_fixed_step(const std::vector<Moment>& moments, Calendar calendar) {
  if (calendar == Calendar::day360 || moments.size() < 4) return false;
  const Instant first = moments[1].stamp - moments[0].stamp;
  for (size_t i = 2; i < moments.size(); ++i)
    if (moments[i].stamp - moments[i - 1].stamp != first) return false;
  return first % seconds_per_day == 0 && first < 360 * seconds_per_day;
}

/// The month of each stamp. Stamps a mean month apart fall on either side of the first, and are rounded to it.
std::vector<Month> stamp_months(const std::vector<double>& positions) {
  std::vector<Month> floors, nearest;
  bool near_firsts = true;
  for (const double at : positions) {
    floors.push_back(month_at(at));
    nearest.push_back(month_at(at + 0.5));
    near_firsts &= std::abs(std::remainder(at, 1)) < slack;
  }
  const auto repeats = [](const std::vector<Month>& months) { return std::ranges::count(gaps_of(months), 0); };
  return near_firsts && repeats(nearest) == 0 && repeats(floors) > 0 ? nearest : floors;
}

/// The whole months that a file's bounds cover, if they are sane.
std::optional<Span> stated_span(const Moment& moment, Calendar calendar, Month step) {
  if (moment.bounds.end - moment.bounds.start < 26 * seconds_per_day) return std::nullopt;
  const Span span{month_at(position(moment.bounds.start, calendar) + slack),
                  -month_at(slack - position(moment.bounds.end, calendar))};
  const double at = position(moment.stamp, calendar);
  const bool holds_stamp = at >= static_cast<double>(span.first) - 1 && at <= static_cast<double>(span.end) + 1;
  return holds_stamp && span.length() > 0 && span.length() <= std::max<Month>(2 * step, 120) ? std::optional(span)
                                                                                             : std::nullopt;
}

/// The season that holds a month, or else the one that ends in its year.
Span season_around(Month month, Season season) {
  const Month first = floor_to(month - (season.first_month - 1), 12) + season.first_month - 1;
  if (month < first + season.length) return {first, first + season.length};
  const Month end = floor_to(month, 12) + (season.first_month + season.length - 2) % 12 + 1;
  return {end - season.length, end};
}

/// What a bare stamp stands for. Where custom allows several readings, the one that ends last cannot leak.
Span guessed_span(double at, Month month, Month step, std::optional<Season> season) {
  if (step == 1) return {month, month + 1};
  if (step == 12 && season) return season_around(month, *season);
  const double within = at - static_cast<double>(month);
  const bool early = within<slack, late = within> 1 - slack;
  const Month january = floor_to(month, 12), of_year = month - january;
  if (step % 12 == 0) {
    const bool whole_year = (of_year == 0 && early) || (of_year == 11 && late) || (of_year == 5 && !early) ||
                            (of_year == 6 && within < 0.2);
    if (whole_year || step > 12) return {january, january + step};
    step = 3;
  }
  if (late) return {month + 1 - step, month + 1};
  if (early || (step == 3 && of_year % 3 == 2)) return {month, month + step};
  return {month + step / 2 + 1 - step, month + step / 2 + 1};
}

/// Means made by CDO are bounded by their first and last stamps, and so lack their last month.
void lengthen_short_spans(std::vector<Span>& spans, Month step, std::optional<Season> season) {
  std::vector<Month> lengths;
  lengths.reserve(spans.size());
  for (const Span& span : spans) lengths.push_back(span.length());
  const Month length = commonest(lengths), due = step == 12 && season ? season->length : step;
  if (length > 1 && length == due - 1)
    for (Span& span : spans) ++span.end;
}

/// A first or last season may be partial, so rows follow the commonest phase. Nothing if two spans collide.
std::optional<std::vector<Month>> snapped_ends(const std::vector<Span>& spans, Month step) {
  std::vector<Month> phases, ends;
  phases.reserve(spans.size());
  for (const Span& span : spans) phases.push_back(span.end - floor_to(span.end, step));
  const Month phase = commonest(phases);
  for (size_t i = 0; i < spans.size(); ++i) {
    ends.push_back(floor_to(spans[i].end - phase + step - 1, step) + phase);
    const bool moved = i > 0 && spans[i].end != spans[i - 1].end;
    if (i > 0 && (ends[i] < ends[i - 1] || (moved && ends[i] == ends[i - 1]))) return std::nullopt;
    if (ends[i] != spans[i].end && i > 0 && i + 1 < spans.size()) return std::nullopt;
  }
  return ends;
}

std::optional<TimeLattice> lattice_of_step(const std::vector<Moment>& moments, const std::vector<double>& positions,
                                           const std::vector<Month>& months, Month step, Calendar calendar,
                                           std::optional<Season> season) {
  std::vector<Span> spans;
  bool guessed = false;
  for (size_t i = 0; i < moments.size(); ++i) {
    const auto stated = stated_span(moments[i], calendar, step);
    guessed |= !stated;
    spans.push_back(stated ? *stated : guessed_span(positions[i], months[i], step, season));
  }
  lengthen_short_spans(spans, step, season);
  const auto ends = snapped_ends(spans, step);
  if (!ends) return std::nullopt;

  TimeLattice lattice{.step = {.months = static_cast<int>(step)}};
  for (size_t i = 0; i < spans.size(); ++i) {
    lattice.rows.push_back(static_cast<size_t>(((*ends)[i] - ends->front()) / step));
    lattice.periods.push_back({start_of(spans[i].first, calendar), start_of((*ends)[i], calendar)});
  }
  if (guessed && step > 1)
    lattice.notes.push_back(fmt::format(
        "The time axis has no bounds, so the value stamped {} is taken to cover {} to {}, and the others likewise.",
        format_instant(moments[0].stamp, calendar), format_instant(lattice.periods[0].start, calendar),
        format_instant(lattice.periods[0].end - seconds_per_day, calendar)));
  return lattice;
}

}  // namespace

std::optional<TimeLattice> monthly_lattice(const std::vector<Moment>& moments, Calendar calendar,
                                           std::optional<Season> season) {
  // Files that stamp their months differently may overlap, so a few short gaps do not rule months out.
  size_t short_gaps = 0;
  for (size_t i = 1; i < moments.size(); ++i)
    short_gaps += moments[i].stamp - moments[i - 1].stamp < 26 * seconds_per_day;
  if (moments.size() < 2 || short_gaps * 3 >= moments.size() - 1 || has_fixed_step(moments, calendar))
    return std::nullopt;

  std::vector<double> positions;
  positions.reserve(moments.size());
  for (const Moment& moment : moments) positions.push_back(position(moment.stamp, calendar));
  const std::vector<Month> months = stamp_months(positions);
  std::vector<Month> gaps = gaps_of(months);
  std::erase(gaps, 0);
  if (gaps.empty()) return std::nullopt;
  const Month divisor =
      std::reduce(gaps.begin(), gaps.end(), Month{0}, [](Month a, Month b) { return std::gcd(a, b); });
  for (const Month step : {commonest(gaps), divisor})
    if (auto lattice = lattice_of_step(moments, positions, months, step, calendar, season)) return lattice;
  return std::nullopt;
}

}  // namespace eofcast::io
