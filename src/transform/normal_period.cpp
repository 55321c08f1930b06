#include "transform/normal_period.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/error.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast {
namespace {

/// WMO asks for data in this share of a normal's years.
constexpr double least_share_of_years = 0.8;

/// The instant that says which year a row is in. A season is in the year in which it ends.
Instant anchor_of(const TimeAxis& time, size_t row) {
  return time.step.months == 12 ? to_instant({.year = year_of(time, row), .month = 7}, time.calendar)
                                : time.periods[row].middle();
}

std::string label_of_rows(const TimeAxis& time, size_t first, size_t last) {
  const auto date = [&](size_t row) { return to_date(anchor_of(time, row), time.calendar); };
  const Date from = date(first), until = date(last);
  const Period opening = time.periods[first];
  const bool whole_years = time.step.months == 12 ||
                           (to_date(opening.middle() - (opening.end - opening.start), time.calendar).year < from.year &&
                            to_date(time.period_after(last, 1).middle(), time.calendar).year > until.year);
  if (whole_years) return fmt::format("{}/{}", from.year, until.year);
  if (time.step.months > 0)
    return fmt::format("{:04}-{:02}/{:04}-{:02}", from.year, from.month, until.year, until.month);
  return fmt::format("{:04}-{:02}-{:02}/{:04}-{:02}-{:02}", from.year, from.month, from.day, until.year, until.month,
                     until.day);
}

/// All with a value before the end of training, but for the seasons that are left out.
std::vector<size_t> visible_rows(const Task& record, const TrainingPeriod& training, bool is_hindcast) {
  const Series& series = record.target.series;
  const std::vector<size_t> cases = record.seasonal() ? complete_seasons(record) : std::vector<size_t>();
  std::vector<size_t> rows;
  for (size_t row = 0; row < (record.seasonal() && !is_hindcast ? series.time.size() : training.end); ++row) {
    const bool left_out = std::ranges::binary_search(cases, row) && std::ranges::count(training.chosen, row) == 0;
    if (!record.seasonal() || (!left_out && has_value(series.values.row(row)))) rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::optional<YearRange> parse_years(std::string_view text) {
  const auto read = [](std::string_view digits, int& year) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), year);
    return error == std::errc() && end == digits.end() && digits.size() <= 4;
  };
  const size_t mark = text.find_first_of("/-");
  YearRange years;
  if (mark == text.npos || !read(text.substr(0, mark), years.first) || !read(text.substr(mark + 1), years.last) ||
      years.first > years.last)
    return std::nullopt;
  return years;
}

NormalPeriod NormalPeriod::of(const Task& record, const TrainingPeriod& training, std::optional<YearRange> stated,
                              bool is_hindcast) {
  const TimeAxis& time = record.target.series.time;
  const auto new_year = [&](int year) { return to_instant({.year = year}, time.calendar); };
  std::vector<size_t> rows = visible_rows(record, training, is_hindcast);
  if (!time.dated()) return {rows, ""};
  const Instant end = time.step.months == 12 ? new_year(year_of(time, rows.back()) + 1) : time.periods[rows.back()].end;
  Period span{add_months(end, -12 * (stated ? stated->size() : usual_years), time.calendar), end};
  if (stated && (!is_hindcast || new_year(stated->last + 1) <= end))
    span = {new_year(stated->first), new_year(stated->last + 1)};
  const auto outside = [&](size_t row) {
    return anchor_of(time, row) < span.start || anchor_of(time, row) >= span.end;
  };
  if (std::ranges::all_of(rows, outside))
    throw DataError(
        "forecast.normal: the fit to the data from {} to {} has none of those years; give more of the record, or name "
        "more years",
        time.label(rows.front()), time.label(rows.back()));
  std::erase_if(rows, outside);
  return {rows, label_of_rows(time, rows.front(), rows.back())};
}

void require_years(const Task& record, YearRange years) {
  const Series& series = record.target.series;
  std::set<int> observed;
  for (size_t row = 0; row < series.time.size(); ++row)
    if (has_value(series.values.row(row)))
      observed.insert(to_date(anchor_of(series.time, row), series.time.calendar).year);
  const auto found = std::distance(observed.lower_bound(years.first), observed.upper_bound(years.last));
  if (static_cast<double>(found) >= least_share_of_years * years.size()) return;
  throw DataError(
      "forecast.normal: expected data in at least {:.0f}% of the years {}/{}, found {} of the {}, since the target "
      "runs "
      "from {} to {}; name years that it has, or give more of the record",
      100 * least_share_of_years, years.first, years.last, found, years.size(), *observed.begin(), *observed.rbegin());
}

}  // namespace eofcast
