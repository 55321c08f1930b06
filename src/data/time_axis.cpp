#include "data/time_axis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

namespace eofcast {
namespace {

std::int64_t parts_per_month(Step step) { return 30 * seconds_per_day / step.seconds; }

Instant advanced(Instant instant, Step step, size_t steps, Calendar calendar) {
  if (step.within_months) {
    const std::int64_t number = month_part_at(instant, step, calendar);
    const Period later = month_part(number + static_cast<std::int64_t>(steps), step, calendar);
    return std::min(later.start + instant - month_part(number, step, calendar).start, later.end - 1);
  }
  if (step.months == 0) return instant + step.seconds * static_cast<Instant>(steps);
  return add_months(instant, step.months * static_cast<int>(steps), calendar);
}

/// Months since year 0, with the fraction of the month.
double month_position(Instant instant, Calendar calendar) {
  const Date date = to_date(instant, calendar);
  const double days = date.day - 1 + static_cast<double>(date.second) / seconds_per_day;
  return date.year * 12.0 + date.month - 1 + days / days_in_month(date.year, date.month, calendar);
}

}  // namespace

std::int64_t month_part_at(Instant instant, Step step, Calendar calendar) {
  const Date date = to_date(instant, calendar);
  const std::int64_t parts = parts_per_month(step);
  return (date.year * 12 + date.month - 1) * parts +
         std::min(parts - 1, (date.day - 1) * seconds_per_day / step.seconds);
}

Period month_part(std::int64_t number, Step step, Calendar calendar) {
  const auto start_of = [&, parts = parts_per_month(step)](std::int64_t part) {
    const auto months = static_cast<int>(part / parts);
    return to_instant({months / 12, months % 12 + 1}, calendar) + part % parts * step.seconds;
  };
  return {start_of(number), start_of(number + 1)};
}

std::string describe(Step step) {
  if (step.within_months) return step == dekad ? "dekad" : "pentad";
  const auto amount = [](Instant count, const std::string& unit) { return count == 1 ? unit : counted(count, unit); };
  if (step.months > 0) return step.months % 12 == 0 ? amount(step.months / 12, "year") : amount(step.months, "month");
  if (step.seconds == 0) return "single time";
  if (step.seconds % seconds_per_day == 0) return amount(step.seconds / seconds_per_day, "day");
  if (step.seconds % 3600 == 0) return amount(step.seconds / 3600, "hour");
  return step.seconds % 60 == 0 ? amount(step.seconds / 60, "minute") : amount(step.seconds, "second");
}

TimeAxis TimeAxis::regular(Date first, Step step, size_t count, Calendar calendar) {
  TimeAxis axis{.calendar = calendar, .step = step};
  const Instant start = to_instant(first, calendar);
  for (size_t row = 0; row < count; ++row) {
    axis.stamps.push_back(advanced(start, step, row, calendar));
    axis.periods.push_back({axis.stamps.back(), advanced(start, step, row + 1, calendar)});
  }
  return axis;
}

TimeAxis TimeAxis::of_trajectories(const std::vector<size_t>& lengths, Instant first) {
  TimeAxis axis{.calendar = Calendar::none, .step = {.seconds = 1}};
  Instant stamp = first - static_cast<Instant>(std::accumulate(lengths.begin(), lengths.end() - 1, size_t{0}));
  for (const size_t length : lengths) {
    if (axis.size() > 0) axis.restarts.push_back(stamp);
    for (size_t row = 0; row < length; ++row, ++stamp) {
      axis.stamps.push_back(stamp);
      axis.periods.push_back({stamp, stamp + 1});
    }
  }
  return axis;
}

size_t TimeAxis::trajectory_start(size_t row) const {
  const auto next = std::ranges::upper_bound(restarts, stamps[row]);
  return next == restarts.begin() ? 0 : rows_before(next[-1]);
}

size_t TimeAxis::trajectory_end(size_t row) const {
  const auto next = std::ranges::upper_bound(restarts, stamps[row]);
  return next == restarts.end() ? size() : rows_before(*next);
}

double TimeAxis::steps_per_year() const {
  if (step.months > 0) return 12.0 / step.months;
  if (step.within_months) return 12 * static_cast<double>(parts_per_month(step));
  return step.seconds > 0 ? days_in_year(calendar) * seconds_per_day / static_cast<double>(step.seconds) : 1;
}

Period TimeAxis::period_after(size_t row, size_t lead) const {
  return {advanced(periods[row].start, step, lead, calendar), advanced(periods[row].end, step, lead, calendar)};
}

Instant TimeAxis::stamp_after(size_t row, size_t lead) const {
  if ((step.months > 0 || step.within_months) && lead > 0) {
    const Period period = period_after(row, lead);
    // The middle of ten days is also the start of their sixth, which is the commoner stamp.
    if (stamps[row] == periods[row].middle() && step != dekad) return period.middle();
    // A stamp on the last day of a month stays on the last day.
    const Instant before_end = periods[row].end - stamps[row];
    if (before_end >= 0 && before_end <= seconds_per_day) return period.end - before_end;
  }
  return advanced(stamps[row], step, lead, calendar);
}

double TimeAxis::phase(size_t row, size_t lead) const {
  const Period period = period_after(row, lead);
  if (step.months > 0) {
    const double months = (month_position(period.start, calendar) + month_position(period.end, calendar)) / 2;
    return (months - 12 * std::floor(months / 12)) / 12;
  }
  const int year = to_date(period.middle(), calendar).year;
  const Instant start = to_instant({.year = year}, calendar), end = to_instant({.year = year + 1}, calendar);
  return static_cast<double>(period.middle() - start) / static_cast<double>(end - start);
}

size_t TimeAxis::rows_before(Instant instant) const {
  return std::lower_bound(stamps.begin(), stamps.end(), instant) - stamps.begin();
}

size_t TimeAxis::rows_known_at(Instant instant) const {
  const auto known = [&](const Period& period) { return period.end <= instant; };
  return std::partition_point(periods.begin(), periods.end(), known) - periods.begin();
}

size_t TimeAxis::rows_due_at(Instant instant) const {
  const size_t known = rows_known_at(instant);
  if (known == 0 || known < size()) return known;
  size_t overdue = 0;
  while (overdue < most_overdue && period_after(known - 1, overdue + 1).end <= instant) ++overdue;
  return known + overdue;
}

TimeAxis TimeAxis::slice(size_t first, size_t count) const {
  return {calendar,
          step,
          {stamps.data() + first, stamps.data() + first + count},
          {periods.data() + first, periods.data() + first + count},
          restarts};
}

Archive TimeAxis::save() const {
  Archive::Integers starts, ends;
  for (const Period& period : periods) {
    starts.push_back(period.start);
    ends.push_back(period.end);
  }
  Archive archive;
  archive.put("calendar", calendar_name(calendar));
  archive.put_count("step_months", step.months);
  archive.put("step_seconds", step.seconds);
  archive.put_count("step_within_months", step.within_months ? 1 : 0);
  archive.put("stamps", stamps);
  archive.put("starts", starts);
  archive.put("ends", ends);
  return archive;
}

TimeAxis TimeAxis::load(const Archive& archive) {
  const auto& name = archive.get<std::string>("calendar");
  const auto calendar = name == calendar_name(Calendar::none) ? Calendar::none : parse_calendar(name);
  const auto &stamps = archive.get<Archive::Integers>("stamps"), &starts = archive.get<Archive::Integers>("starts"),
             &ends = archive.get<Archive::Integers>("ends");
  if (!calendar || starts.size() != stamps.size() || ends.size() != stamps.size())
    throw DataError("the stored model is damaged: its time axis is inconsistent; run its recipe again");
  TimeAxis axis{
      *calendar, {static_cast<int>(archive.count("step_months")), archive.get<Instant>("step_seconds")}, stamps};
  axis.step.within_months = archive.count("step_within_months") != 0;
  if (axis.step.within_months && axis.step != dekad && axis.step != pentad)
    throw DataError("the stored model is damaged: its time step is unknown; run its recipe again");
  for (size_t row = 0; row < stamps.size(); ++row) axis.periods.push_back({starts[row], ends[row]});
  return axis;
}

}  // namespace eofcast
