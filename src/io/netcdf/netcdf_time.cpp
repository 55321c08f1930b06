#include "io/netcdf/netcdf_time.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/netcdf/packing.hpp"
#include "io/text.hpp"
#include "io/time/lattice.hpp"
#include "io/time/time_units.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {
namespace {

Calendar calendar_of(const ArrayFile& file, int variable) {
  std::string name = file.text(variable, "calendar");
  if (name.empty()) name = file.text(variable, "calendar_type");
  name = lower_case(trim(name));
  std::ranges::replace(name, '-', '_');
  if (name.ends_with("_days")) name.pop_back();
  if (is_one_of(name, {"", "none", "utc", "tai"})) return Calendar::standard;
  if (is_one_of(name, {"uniform30day", "thirty_day_months"})) return Calendar::day360;
  if (const auto calendar = parse_calendar(name)) return *calendar;
  throw DataError("{}: {} has the calendar '{}', which is not a CF calendar; name the right one with `calendar`",
                  file.path(), file.variable_name(variable), excerpt(name));
}

std::optional<Moment> read_moment(std::string_view text, Calendar calendar) {
  const auto written = parse_date(text);
  return written && !written->order_open && !written->short_year ? to_moment(*written, calendar) : std::nullopt;
}

Times from_texts(const ArrayFile& file, int variable, Calendar calendar) {
  Times times{calendar};
  for (const std::string& text : file.strings(variable)) {
    const auto moment = read_moment(text, calendar);
    if (!moment)
      throw DataError("{}: expected dates such as 2009-12-31 in {}, found '{}'", file.path(),
                      file.variable_name(variable), excerpt(text));
    times.stamps.push_back(moment->stamp);
    times.bounds.push_back(moment->bounds);
  }
  return times;
}

std::optional<int> bounds_of(const ArrayFile& file, int variable) {
  const std::string& name = file.variable_name(variable);
  for (const std::string& candidate :
       {file.text(variable, "bounds"), file.text(variable, "climatology"), name + "_bnds", name + "_bounds"})
    if (const auto bounds = file.find_variable(candidate, variable); bounds && file.is_numeric(*bounds)) return bounds;
  return std::nullopt;
}

/// The calendar `utc` counts leap seconds, of which there have been fewer than 30. Times a minute or more apart lose
/// them by rounding.
void drop_leap_seconds(std::vector<Instant>& stamps) {
  const auto close = [](Instant a, Instant b) {
    return a != b && std::min(a, b) != Times::unknown && std::abs(b - a) < 59;
  };
  if (std::ranges::adjacent_find(stamps, close) != stamps.end()) return;
  for (Instant& stamp : stamps)
    if (stamp != Times::unknown) stamp = floor_to(stamp + 30, 60);
}

}  // namespace

std::vector<double> bound_numbers(const ArrayFile& file, int variable, const std::vector<double>& numbers) {
  if (const auto bounds = bounds_of(file, variable)) return unpacked_values(file, *bounds);
  // The IRI Data Library gives the width of a period around its stamp.
  std::vector<double> edges;
  if (const std::vector<double> width = file.numbers(variable, "pointwidth"); !width.empty())
    for (const double number : numbers) edges.insert(edges.end(), {number - width[0] / 2, number + width[0] / 2});
  return edges;
}

Times read_times(const ArrayFile& file, int variable, std::optional<Calendar> stated) {
  const Calendar calendar = stated ? *stated : calendar_of(file, variable);
  for (const int dimension : file.dimensions(variable))
    require_at_most(static_cast<double>(file.dimension_length(dimension)), most_steps, "time steps", file.path());
  if (!file.is_numeric(variable)) return from_texts(file, variable, calendar);

  const std::string& name = file.variable_name(variable);
  std::string units = units_of(file, variable);
  if (units.empty() && lower_case(name).starts_with("year")) units = "year";
  const std::vector<double> numbers = unpacked_values(file, variable);
  auto times = decode_times(numbers, units, calendar);
  if (!times)
    throw DataError("{}: cannot read {} as times: expected units such as 'days since 1950-01-01', found {}",
                    file.path(), name, units.empty() ? "none" : "'" + excerpt(units) + "'");

  if (const auto bounds = bounds_of(file, variable); bounds && are_time_units(units_of(file, *bounds)))
    units = units_of(file, *bounds);
  auto edges = decode_times(bound_numbers(file, variable, numbers), units, calendar);
  if (lower_case(trim(file.text(variable, "calendar"))) == "utc") {
    drop_leap_seconds(times->stamps);
    if (edges) drop_leap_seconds(edges->stamps);
  }
  if (!edges || edges->stamps.size() != 2 * numbers.size() || !are_time_units(units)) return std::move(*times);
  times->bounds.clear();
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto [start, end] = std::minmax(edges->stamps[2 * i], edges->stamps[2 * i + 1]);
    times->bounds.push_back(start == Times::unknown ? Period{} : Period{start, end});
  }
  return std::move(*times);
}

Times time_from_attributes(const ArrayFile& file) {
  for (const auto& [first, last] : {std::pair("time_coverage_start", "time_coverage_end"),
                                    {"RangeBeginningDate", "RangeEndingDate"},
                                    {"BeginDate", "EndDate"},
                                    {"start_date", "stop_date"},
                                    {"start_time", "stop_time"}}) {
    const std::string end_text = file.text(ArrayFile::global, last);
    const auto start = read_moment(file.text(ArrayFile::global, first), Calendar::standard);
    const auto end = read_moment(end_text, Calendar::standard);
    if (!start) continue;
    Period period{start->stamp, end ? std::max(end->stamp, end->bounds.end) : start->stamp};
    // A satellite's day follows its orbits, and so begins up to half a day before midnight or a few hours after.
    const Instant length = period.end - period.start;
    constexpr Instant hour = 3600;
    const bool whole_days = (length + 60) % seconds_per_day <= 120;
    if (length >= 18 * hour && !whole_days)
      period = {floor_to(period.start + 15 * hour, seconds_per_day), floor_to(period.end + 15 * hour, seconds_per_day)};
    return {Calendar::standard, {period.start}, {period}};
  }
  return {};
}

}  // namespace eofcast::io
