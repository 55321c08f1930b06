#include <algorithm>
#include <cstdlib>

#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

/// Steps of a fixed ten or five days drift through the month, and so soon fail this.
bool stamped_alike(const std::vector<Moment>& moments, const std::vector<Period>& periods) {
  bool from_start = true, from_end = true, in_middle = true;
  const auto days = [](Instant from, Instant to) { return (to - from) / seconds_per_day; };
  for (size_t i = 0; i < moments.size(); ++i) {
    const Instant stamp = moments[i].stamp;
    from_start &= days(periods[i].start, stamp) == days(periods[0].start, moments[0].stamp);
    from_end &= days(stamp, periods[i].end - 1) == 0;
    in_middle &= std::abs(stamp - periods[i].middle()) <= seconds_per_day;
  }
  return from_start || from_end || in_middle;
}

std::optional<TimeLattice> lattice_of(const std::vector<Moment>& moments, Step step, Calendar calendar) {
  TimeLattice lattice{.step = step};
  const std::int64_t first = month_part_at(moments.front().stamp, step, calendar);
  if (first < 0) return std::nullopt;
  std::vector<std::int64_t> gaps;
  for (const Moment& moment : moments) {
    const std::int64_t number = month_part_at(moment.stamp, step, calendar);
    if (!lattice.rows.empty()) gaps.push_back(number - first - static_cast<std::int64_t>(lattice.rows.back()));
    const Period period = month_part(number, step, calendar), &bounds = moment.bounds;
    // A mean that runs on past its part of the month would be known too soon.
    if ((!gaps.empty() && gaps.back() == 0) || (bounds.end > bounds.start && bounds.end > period.end))
      return std::nullopt;
    lattice.rows.push_back(static_cast<size_t>(number - first));
    lattice.periods.push_back(period);
  }
  if (commonest(gaps) != 1 || !stamped_alike(moments, lattice.periods)) return std::nullopt;
  return lattice;
}

}  // namespace

std::optional<TimeLattice> month_part_lattice(const std::vector<Moment>& moments, Calendar calendar) {
  if (moments.size() < 3) return std::nullopt;
  for (const Step step : {dekad, pentad})
    if (auto lattice = lattice_of(moments, step, calendar)) return lattice;
  return std::nullopt;
}

}  // namespace eofcast::io
