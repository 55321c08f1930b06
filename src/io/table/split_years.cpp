#include "io/table/split_years.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/part.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The months or seasons under one label of a year, in the file's order.
using Run = std::vector<Season>;

constexpr int october = 10, july = 7;

int first_month(Season season) { return season.first_month; }
int middle_month(Season season) { return (season.first_month + season.length / 2 - 1) % 12 + 1; }

/// Whether the seasons come in order, but for one turn of the year.
bool wraps(const Run& run, int (*month)(Season)) {
  size_t turns = 0;
  for (size_t i = 1; i < run.size(); ++i) turns += month(run[i]) < month(run[i - 1]);
  return turns == 1 && month(run.back()) < month(run.front());
}

int label_of(const Frame& frame, size_t row) {
  return static_cast<int>(to_number(frame.rows[row].at(frame.anchor)).value_or(0));
}

std::vector<Run> runs_down(const Frame& frame, const std::vector<WrittenDate>& dates) {
  std::vector<Run> runs;
  for (size_t i = 0; i < dates.size(); ++i) {
    const Season season{dates[i].date.month, std::max(dates[i].months, 1)};
    if (i == 0 || label_of(frame, i) != label_of(frame, i - 1)) runs.emplace_back();
    if (std::ranges::count(runs.back(), season.first_month, first_month) == 0) runs.back().push_back(season);
  }
  return runs;
}

/// Rows in no order, or in reverse, may seem to wrap now and then.
bool most_wrap(const std::vector<Run>& runs) {
  const auto wrapping = [](const Run& run) { return run.size() >= 3 && wraps(run, middle_month); };
  return 2 * std::ranges::count_if(runs, wrapping) > std::ssize(runs);
}

[[noreturn]] void refuse_unnamed(const Frame& frame, const Run& run) {
  const int year = label_of(frame, 0);
  throw DataError(
      "{}: each year runs from {} to {}, so {} may mean {}/{:02} or {}/{:02}; head the column of years 'Start year' "
      "for the first or 'End year' for the second",
      frame.path, describe(run.front()), describe(run.back()), year, year, (year + 1) % 100, year - 1, year % 100);
}

/// The month in which a labelled year starts; 1 if it is the calendar's.
int starting_month(const Frame& frame, const Run& run, YearNaming naming) {
  const bool in_order = std::ranges::is_sorted(run, {}, first_month);
  if (wraps(run, first_month) || (in_order && run.back().first_month + run.back().length > 13))
    return run.front().first_month;
  if (in_order && naming != YearNaming::water && !frame.two_years) return 1;
  const int usual = frame.two_years ? july : october;
  const auto early = std::ranges::count_if(run, [&](Season season) { return season.first_month < usual; });
  if (in_order && (early == 0 || early == std::ssize(run))) return usual;
  throw DataError(
      "{}: the years do not start in January, and the order of the months does not show where they do; put the months "
      "in the order in which they pass, or give calendar years under the heading 'Year'",
      frame.path);
}

/// A table with no months.
void settle_whole_years(const Frame& frame, YearNaming naming, std::vector<WrittenDate>& dates,
                        std::vector<std::string>& notes) {
  if (frame.two_years || (naming == YearNaming::water && dates[0].months == 0))
    throw DataError(
        "{}, line {}: the year runs into the next, and nothing says from which month; give dates, or head the values "
        "with their season, such as DJF or Jul-Jun",
        frame.path, frame.rows[0].line);
  if (naming != YearNaming::water) return;
  for (WrittenDate& written : dates) written.date = {written.date.year - 1, october};
  notes.push_back(
      fmt::format("Each water year of {} is read as October to September, and as named for its end.", frame.path));
}

}  // namespace

void settle_years(const Frame& frame, TimeColumns& time, std::vector<WrittenDate>& dates,
                  std::vector<std::string>& notes) {
  if (time.find(Heading::year) == none) return;
  const YearNaming naming = frame.two_years ? YearNaming::start : year_naming(frame.names[frame.anchor]);
  const bool across = !time.across.empty() && time.across[0].day == 0;
  if (!across && time.find(Heading::month) == none && time.find(Heading::season) == none)
    return settle_whole_years(frame, naming, dates, notes);

  std::vector<Run> runs = across ? std::vector<Run>(1) : runs_down(frame, dates);
  for (size_t i = 0; across && i < time.across.size(); ++i) runs[0].push_back(time.across[i].season);
  const Run& run = *std::ranges::max_element(runs, {}, &Run::size);
  if (naming == YearNaming::calendar) {
    if (across ? wraps(run, middle_month) : most_wrap(runs)) refuse_unnamed(frame, run);
    for (size_t i = 0; across && i < run.size(); ++i) time.across[i].years_on = season_of_year(run[i], 0).date.year;
    return;
  }
  const int start = starting_month(frame, run, naming);
  const auto years_on = [&](int month) { return (month < start) - (start > 1 && naming != YearNaming::start); };
  for (size_t i = 0; across && i < run.size(); ++i) time.across[i].years_on = years_on(run[i].first_month);
  for (size_t i = 0; !across && i < dates.size(); ++i)
    dates[i].date.year = label_of(frame, i) + years_on(dates[i].date.month);
  if (naming == YearNaming::water)
    notes.push_back(
        fmt::format("Each water year of {} is read as named for its end; the heading 'Start year' says "
                    "otherwise.",
                    frame.path));
}

}  // namespace eofcast::io
