#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

/// Single-precision times and daylight saving blur a step.
Instant rounded_gap(Instant gap) {
  for (const Instant unit : {seconds_per_day, Instant{3600}, Instant{60}}) {
    const Instant nearest = floor_to(gap + unit / 2, unit);
    if (nearest > 0 && std::abs(gap - nearest) * 12 <= unit) return nearest;
  }
  return gap;
}

/// The commonest gap, unless a shorter one is frequent too and divides the others.
Instant find_step(const std::vector<Moment>& moments) {
  std::vector<Instant> gaps;
  for (size_t i = 1; i < moments.size(); ++i) gaps.push_back(rounded_gap(moments[i].stamp - moments[i - 1].stamp));
  const Instant least = std::ranges::min(gaps);
  const auto sightings = static_cast<size_t>(std::ranges::count(gaps, least));
  const bool divides = std::ranges::all_of(gaps, [&](Instant gap) { return gap % least == 0; });
  return divides && sightings * 5 >= gaps.size() ? least : commonest(gaps);
}

/// With steps of whole days the hour of a stamp means nothing, and may change from file to file.
Instant anchor(Instant stamp, Instant step) {
  return step % seconds_per_day == 0 ? floor_to(stamp + 60, seconds_per_day) : stamp;
}

/// Without sane bounds a stamp starts its period, which is the reading that cannot leak.
Period period_of(const Moment& moment, Instant step) {
  const Period& bounds = moment.bounds;
  const Instant length = bounds.end - bounds.start;
  const bool sane = length * 2 >= step && length <= std::max(2 * step, 366 * seconds_per_day) &&
                    moment.stamp >= bounds.start - step && moment.stamp <= bounds.end + step;
  if (sane) return {bounds.start, std::max(bounds.end, bounds.start + step)};
  return {anchor(moment.stamp, step), anchor(moment.stamp, step) + step};
}

}  // namespace

std::int64_t commonest(std::vector<std::int64_t> values) {
  std::ranges::sort(values);
  std::int64_t best = 0;
  std::ptrdiff_t best_count = 0;
  for (auto run = values.begin(); run != values.end();) {
    const auto end = std::upper_bound(run, values.end(), *run);
    if (end - run > best_count) {
      best = *run;
      best_count = end - run;
    }
    run = end;
  }
  return best;
}

TimeLattice fixed_lattice(const std::vector<Moment>& moments, Calendar calendar, const std::string& subject) {
  if (moments.size() == 1) return {.rows = {0}, .periods = {period_of(moments[0], seconds_per_day)}};
  const Instant step = find_step(moments);
  TimeLattice lattice{.step = {.seconds = step}, .rows = {0}, .periods = {period_of(moments[0], step)}};
  const auto pair_at = [&](size_t i) {
    return fmt::format("{} follows {}", format_instant(moments[i].stamp, calendar),
                       format_instant(moments[i - 1].stamp, calendar));
  };
  // Each gap is counted on its own, so that one odd step, as weekly OISST has in 1990, moves no other row.
  std::vector<size_t> odd;
  bool crowded = false;
  for (size_t i = 1; i < moments.size(); ++i) {
    const Instant gap = anchor(moments[i].stamp, step) - anchor(moments[i - 1].stamp, step);
    const double steps = static_cast<double>(gap) / static_cast<double>(step);
    const double whole = gap == 0 ? 0 : std::max(1.0, std::ceil(steps - 0.5));
    if (std::abs(steps - whole) > 0.25) odd.push_back(i);
    if (!crowded && gap > 0 && steps < 0.25) {
      crowded = true;
      std::swap(odd.front(), odd.back());
    }
    lattice.rows.push_back(lattice.rows.back() + static_cast<size_t>(whole));
    lattice.periods.push_back(period_of(moments[i], step));
  }
  if (crowded || (odd.size() > 1 && odd.size() * 10 > moments.size()))
    throw DataError(
        "{}: the times are uneven: the usual step is {}, but {}; correct the times, or take an even "
        "stretch with `from` and `until`",
        subject, describe(lattice.step), pair_at(odd.front()));
  if (!odd.empty())
    lattice.notes.push_back(fmt::format("The step ({}) is uneven in {} of the record, first where {}.",
                                        describe(lattice.step), odd.size() == 1 ? "one place" : "several places",
                                        pair_at(odd.front())));
  return lattice;
}

}  // namespace eofcast::io
