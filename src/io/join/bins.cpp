#include "io/join/bins.hpp"

#include "core/error.hpp"
#include "io/time/lattice.hpp"
#include "io/time/lead.hpp"

namespace eofcast::io {
namespace {

constexpr Instant week = 7 * seconds_per_day;

Period period_holding(Instant instant, Step step, Calendar calendar) {
  if (step.months == 0) {
    constexpr Instant first_monday = 4 * seconds_per_day;
    const Instant start = floor_to(instant - first_monday, step.seconds) + first_monday;
    return {start, start + step.seconds};
  }
  return month_holding(instant, calendar).bounds;
}

}  // namespace

Bins make_bins(const TimeAxis& axis, const std::string& average) {
  const Step step =
      average == "month" ? Step{.months = 1} : Step{.seconds = average == "week" ? week : seconds_per_day};
  if (average.empty() || axis.step == step || axis.size() == 0) {
    Bins bins{axis};
    for (size_t row = 0; row < axis.size(); ++row) bins.sources.push_back({row, row + 1});
    return bins;
  }
  if (axis.step.months > 0 || axis.step.seconds > (step.months > 0 ? 4 * week : step.seconds))
    throw UsageError("`average`: a {} is shorter than the data's step ({})", average, describe(axis.step));

  // A row counts toward the period in which it ends, so that no period holds anything from after its own end.
  Bins bins{.axis = {axis.calendar, step}, .averages = true};
  for (size_t first = 0, end = 0; first < axis.size(); first = end) {
    const Period period = bins.axis.size() == 0 ? period_holding(axis.periods[first].end - 1, step, axis.calendar)
                                                : bins.axis.period_after(bins.axis.size() - 1, 1);
    while (end < axis.size() && axis.periods[end].end <= period.end) ++end;
    const bool starts_late = first == 0 && axis.periods[0].end - axis.step.seconds > period.start;
    const bool ends_early = end == axis.size() && axis.period_after(end - 1, 1).end <= period.end;
    if (starts_late || ends_early) continue;
    bins.axis.stamps.push_back(period.start);
    bins.axis.periods.push_back(period);
    bins.sources.push_back({first, end});
  }
  return bins;
}

}  // namespace eofcast::io
