#include <algorithm>

#include "core/error.hpp"
#include "io/table/columns.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Whether months come in order, but for one turn of the year.
bool wraps(const std::vector<int>& months) {
  return months.back() < months.front() && std::is_sorted(std::ranges::is_sorted_until(months), months.end());
}

}  // namespace

void settle_years(TableBody& frame, const Columns& columns, std::vector<WrittenDate>& dates) {
  if (!columns.has(ColumnRole::year)) return;
  constexpr int october = 10, july = 7;
  const ColumnRole naming = frame.two_years ? ColumnRole::start_year : columns.year_naming;
  const auto label = [&](size_t row) {
    return static_cast<int>(to_number(frame.rows[row].at(frame.anchor)).value_or(0));
  };
  if (naming == ColumnRole::water_year)
    frame.notes.push_back(fmt::format("Each water year of {} is read as named for its end.", frame.path));
  if (!columns.has(ColumnRole::month) && !columns.has(ColumnRole::season)) {
    if (frame.two_years || (naming == ColumnRole::water_year && dates[0].months == 0))
      throw DataError(
          "{}: each year runs into the next, and nothing says from which month; give dates, or head the values "
          "with their season, such as DJF or Jul-Jun",
          frame.path);
    for (size_t i = 0; naming == ColumnRole::water_year && i < dates.size(); ++i)
      dates[i].date = {label(i) - 1, october};
    return;
  }
  // The months under each label, in the file's order. In a calendar year, a season counts by its middle.
  std::map<int, std::vector<int>> years;
  bool spills = false;
  for (size_t i = 0; i < dates.size(); ++i) {
    const int month = (dates[i].date.month + (naming == ColumnRole::year ? dates[i].months / 2 : 0) - 1) % 12 + 1;
    if (std::ranges::count(years[label(i)], month) == 0) years[label(i)].push_back(month);
    spills |= dates[i].date.month + dates[i].months > 13;
  }
  if (naming == ColumnRole::year) {
    // Rows in no order, or in reverse, may seem to wrap now and then.
    const auto wrapping = [&](const auto& year) {
      return year.second.size() >= (frame.is_unfolded() ? 2 : 3) && wraps(year.second);
    };
    if (2 * std::ranges::count_if(years, wrapping) <= std::ssize(years)) return;
    Columns stated = columns;
    stated.year_naming = ColumnRole::start_year;
    throw DataError(
        "{0}: the months run across the new year, so {1} may mean {1}/{2:02} or {3}/{4:02}; for the first add "
        "`time_columns = {5}`, and for the second put end_year",
        frame.path, label(0), (label(0) + 1) % 100, label(0) - 1, label(0) % 100, toml_list(stated.time_keys(frame)));
  }
  const std::vector<int>& months =
      std::ranges::max_element(years, {}, [](const auto& year) { return year.second.size(); })->second;
  const int usual = frame.two_years ? july : naming == ColumnRole::water_year ? october : 1;
  const bool in_order = std::ranges::is_sorted(months), shown = wraps(months) || (in_order && spills);
  if (!shown && !(in_order && (months.front() >= usual || months.back() < usual)))
    throw DataError(
        "{}: the years do not start in January, and the order of the months does not show where they do; put the "
        "months in the order in which they pass, or give calendar years under the heading 'Year'",
        frame.path);
  const int start = shown ? months.front() : usual;
  for (size_t i = 0; i < dates.size(); ++i)
    dates[i].date.year = label(i) + (dates[i].date.month < start) - (start > 1 && naming != ColumnRole::start_year);
}

}  // namespace eofcast::io
