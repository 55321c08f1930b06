#include "io/time/timeline.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"
#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

struct TimelineEntry {
  Moment moment;
  size_t part, step;
};

bool is_real(Calendar calendar) { return calendar == Calendar::standard || calendar == Calendar::proleptic_gregorian; }

/// ERSST's monthly files change from 360 days to the standard calendar midway.
Calendar common_calendar(const std::vector<Part>& parts) {
  for (const Part& part : parts)
    if (is_real(part.times.calendar)) return part.times.calendar;
  return parts.front().times.calendar;
}

Instant same_date(Instant instant, Calendar from, Calendar to) {
  return is_real(from) && is_real(to) ? instant : convert_calendar(instant, from, to);
}

std::vector<TimelineEntry> entries_of(const std::vector<Part>& parts, Calendar calendar,
                                      std::vector<std::string>& notes) {
  std::vector<TimelineEntry> entries;
  for (size_t part = 0; part < parts.size(); ++part) {
    const Times& times = parts[part].times;
    const auto moved = [&](Instant instant) { return same_date(instant, times.calendar, calendar); };
    require_at_most(static_cast<double>(entries.size() + times.stamps.size()), most_steps, "time steps",
                    parts[part].path);
    for (size_t step = 0; step < times.stamps.size(); ++step) {
      if (times.stamps[step] == Times::unknown) continue;
      const Period bounds = times.bounds.empty() ? Period{} : times.bounds[step];
      entries.push_back({{moved(times.stamps[step]), {moved(bounds.start), moved(bounds.end)}}, part, step});
    }
    if (const auto unknown = static_cast<size_t>(std::ranges::count(times.stamps, Times::unknown)))
      notes.push_back(fmt::format("Skipped {} of {} with no time.", counted(unknown, "step"), parts[part].path));
  }
  std::ranges::stable_sort(entries, {}, [](const TimelineEntry& entry) { return entry.moment.stamp; });
  return entries;
}

Period chosen_period(const TimeChoice& choice, Calendar calendar) {
  const auto parse = [&](const std::string& text, const char* key) {
    const auto period = parse_period(text, calendar);
    if (!period)
      throw UsageError("`{}`: expected a date of the {} calendar such as 1990, 1999-12 or 2009-12-31, found '{}'", key,
                       calendar_name(calendar), text);
    return *period;
  };
  const Period period{choice.from.empty() ? Times::unknown : parse(choice.from, "from").start,
                      choice.until.empty() ? std::numeric_limits<Instant>::max() : parse(choice.until, "until").end};
  if (period.start >= period.end) throw UsageError("`from` ({}) is after `until` ({})", choice.from, choice.until);
  return period;
}

/// As in "DJF mean geopotential height" or hgt_djf.nc.
std::optional<Season> season_in_names(const Part& part) {
  const std::string names = fmt::format("{} {} {}", part.variable.long_name, part.variable.name,
                                        std::filesystem::path(part.path).stem().string());
  for (const std::string_view word : split(names, " _.,()"))
    if (const auto season = parse_season(word); season && season->length > 1 && word.size() >= 3) return season;
  return std::nullopt;
}

TimeLattice find_lattice(const std::vector<Moment>& moments, const std::vector<Part>& parts, Calendar calendar) {
  if (auto monthly = monthly_lattice(moments, calendar, season_in_names(parts.front()))) return std::move(*monthly);
  for (const Part& part : parts)
    if (part.times.calendar != calendar && !(is_real(part.times.calendar) && is_real(calendar)))
      throw DataError("{} has the {} calendar and other files the {} one; only monthly records can be joined so",
                      part.path, calendar_name(part.times.calendar), calendar_name(calendar));
  if (auto parts_of_months = month_part_lattice(moments, calendar)) return std::move(*parts_of_months);
  return fixed_lattice(moments, calendar, parts.front().path);
}

TimeLattice stamped_lattice(const std::vector<Moment>& moments) {
  TimeLattice lattice;
  for (const Moment& moment : moments) {
    lattice.rows.push_back(lattice.rows.size());
    lattice.periods.push_back({moment.stamp, moment.stamp + 1});
  }
  return lattice;
}

/// Adds rows for a gap, which continue from the row before, and then the row itself.
void extend(Timeline& timeline, size_t row, Instant stamp, Period period) {
  TimeAxis& axis = timeline.axis;
  for (const size_t known = axis.size(); axis.size() < row;) {
    const size_t lead = axis.size() - known + 1;
    axis.stamps.push_back(axis.stamp_after(known - 1, lead));
    axis.periods.push_back(axis.period_after(known - 1, lead));
  }
  if (row > 0) period.end = std::max(period.end, axis.periods.back().end);
  axis.stamps.push_back(stamp);
  axis.periods.push_back(period);
  timeline.held.resize(row, false);
  timeline.held.push_back(true);
}

/// A record that is nearly all gap has a mistyped year, or a fill for a time.
void refuse_sparse(const TimeLattice& lattice, const std::vector<Moment>& moments, Calendar calendar,
                   const std::string& path) {
  if (lattice.rows.back() < std::max<size_t>(1000, 50 * moments.size())) return;
  size_t widest = 1;
  const auto gap_before = [&](size_t i) { return lattice.rows[i] - lattice.rows[i - 1]; };
  for (size_t i = 2; i < moments.size(); ++i)
    if (gap_before(i) > gap_before(widest)) widest = i;
  throw DataError(
      "{}: the record is nearly all gaps, the widest from {} to {}; correct the date, or set `from` and `until`", path,
      format_instant(moments[widest - 1].stamp, calendar), format_instant(moments[widest].stamp, calendar));
}

/// The mean of many Januaries is not the January of its stamp, and holds the future of the February after it.
void refuse_climatology(const std::vector<TimelineEntry>& entries, const std::vector<Part>& parts, Calendar calendar) {
  for (size_t i = 1; i < entries.size(); ++i) {
    const Period &before = entries[i - 1].moment.bounds, &own = entries[i].moment.bounds;
    if (parts[entries[i].part].times.climatological && own != before && before.end - own.start > 300 * seconds_per_day)
      throw DataError("{}: the steps are a climatology of {} to {}, not a record in time; give the record itself",
                      parts[entries[i].part].path, format_instant(before.start, calendar),
                      format_instant(own.end, calendar));
  }
}

/// Two steps of one file with distinct stamps cannot be the same step: one would be dropped unseen.
void refuse_crowding(const TimelineEntry& before, const TimelineEntry& entry, const Part& part, const TimeAxis& axis) {
  if (before.part != entry.part || before.moment.stamp == entry.moment.stamp) return;
  throw DataError(
      "{}: the times are uneven: the usual step is {}, but {} follows {}; correct the times, or take an "
      "even stretch with `from` and `until`",
      part.path, describe(axis.step), format_instant(entry.moment.stamp, axis.calendar),
      format_instant(before.moment.stamp, axis.calendar));
}

}  // namespace

Timeline make_timeline(const std::vector<Part>& parts, const TimeChoice& choice) {
  const Calendar calendar = common_calendar(parts);
  Timeline timeline{.axis = {.calendar = calendar}};
  for (const Part& part : parts) timeline.rows.emplace_back(part.times.stamps.size(), none);
  std::vector<TimelineEntry> entries = entries_of(parts, calendar, timeline.notes);
  const Period chosen = chosen_period(choice, calendar);
  std::erase_if(entries,
                [&](const TimelineEntry& e) { return e.moment.stamp < chosen.start || e.moment.stamp >= chosen.end; });
  if (entries.empty()) return timeline;

  if (!choice.as_stamped) refuse_climatology(entries, parts, calendar);
  std::vector<Moment> moments;
  for (const TimelineEntry& entry : entries)
    if (moments.empty() || moments.back().stamp != entry.moment.stamp) moments.push_back(entry.moment);
  const TimeLattice lattice = choice.as_stamped ? stamped_lattice(moments) : find_lattice(moments, parts, calendar);
  require_at_most(static_cast<double>(lattice.rows.back()) + 1, most_steps, "time steps, counting its gaps",
                  parts.front().path);
  refuse_sparse(lattice, moments, calendar, parts.front().path);
  timeline.axis.step = lattice.step;
  add_notes(timeline.notes, lattice.notes);

  for (size_t i = 0, moment = 0; i < entries.size(); ++i) {
    const TimelineEntry& entry = entries[i];
    if (moments[moment].stamp != entry.moment.stamp) ++moment;
    const size_t row = lattice.rows[moment];
    if (row >= timeline.axis.size()) {
      extend(timeline, row, entry.moment.stamp, lattice.periods[moment]);
      if (row > 0 && timeline.axis.stamps[row - 1] >= entry.moment.stamp)
        throw DataError(
            "{}: the periods that the steps cover disagree with their dates near {}; give files of one kind of step, "
            "not months with running seasons, or correct any time bounds",
            parts[entry.part].path, timeline.axis.label(row));
    } else {
      refuse_crowding(entries[i - 1], entry, parts[entry.part], timeline.axis);
    }
    timeline.rows[entry.part][entry.step] = row;
  }
  return timeline;
}

std::string describe_rows(const TimeAxis& axis, const std::vector<size_t>& rows) {
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < rows.size(); first = ++last) {
    while (last + 1 < rows.size() && rows[last + 1] == rows[last] + 1) ++last;
    runs.push_back(axis.label(rows[first]) + (last > first ? " to " + axis.label(rows[last]) : ""));
  }
  return listed(runs, 4);
}

}  // namespace eofcast::io
