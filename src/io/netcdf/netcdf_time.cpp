#include "io/netcdf/netcdf_time.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/netcdf/packing.hpp"
#include "io/text.hpp"
#include "io/time/time_units.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {
namespace {

Calendar calendar_of(const NetcdfFile& file, int variable) {
  std::string name = file.text(variable, "calendar");
  if (name.empty()) name = file.text(variable, "calendar_type");
  name = lower_case(trim(name));
  std::ranges::replace(name, '-', '_');
  if (name.ends_with("_days")) name.pop_back();
  if (name.empty() || name == "none") return Calendar::standard;
  if (is_one_of(name, {"uniform30day", "thirty_day_months"})) return Calendar::day360;
  if (const auto calendar = parse_calendar(name)) return *calendar;
  throw DataError("{}: {} has the calendar '{}', which is not a CF calendar; name the right one with `calendar`",
                  file.path(), file.variable_name(variable), excerpt(name));
}

std::optional<Moment> read_moment(std::string_view text, Calendar calendar) {
  const auto written = parse_date(text);
  return written && !written->order_open && !written->short_year ? to_moment(*written, calendar) : std::nullopt;
}

Times from_texts(const NetcdfFile& file, int variable, Calendar calendar) {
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

/// Two numbers for each time, in `units`; or none.
std::vector<double> bound_numbers(const NetcdfFile& file, int variable, const std::vector<double>& numbers,
                                  std::string& units) {
  const std::string name = file.variable_name(variable);
  for (const std::string& candidate : {file.text(variable, "bounds"), name + "_bnds", name + "_bounds"}) {
    const auto bounds = file.find_variable(candidate);
    if (!bounds || !file.is_numeric(*bounds)) continue;
    if (are_time_units(units_of(file, *bounds))) units = units_of(file, *bounds);
    return unpacked_values(file, *bounds);
  }
  // The IRI Data Library gives the width of a period around its stamp.
  std::vector<double> edges;
  if (const std::vector<double> width = file.numbers(variable, "pointwidth"); !width.empty())
    for (const double number : numbers) edges.insert(edges.end(), {number - width[0] / 2, number + width[0] / 2});
  return edges;
}

}  // namespace

Times read_times(const NetcdfFile& file, int variable, std::optional<Calendar> stated) {
  const Calendar calendar = stated ? *stated : calendar_of(file, variable);
  for (const int dimension : file.dimensions(variable))
    require_at_most(static_cast<double>(file.dimension_length(dimension)), most_steps, "time steps", file.path());
  if (!file.is_numeric(variable)) return from_texts(file, variable, calendar);

  const std::string name = file.variable_name(variable);
  std::string units = units_of(file, variable);
  if (units.empty() && lower_case(name).starts_with("year")) units = "year";
  const std::vector<double> numbers = unpacked_values(file, variable);
  auto times = decode_times(numbers, units, calendar);
  if (!times)
    throw DataError("{}: cannot read {} as times: expected units such as 'days since 1950-01-01', found {}",
                    file.path(), name, units.empty() ? "none" : "'" + excerpt(units) + "'");

  const std::vector<double> edge_numbers = bound_numbers(file, variable, numbers, units);
  const auto edges = decode_times(edge_numbers, units, calendar);
  if (!edges || edges->stamps.size() != 2 * numbers.size() || !are_time_units(units)) return std::move(*times);
  times->bounds.clear();
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto [start, end] = std::minmax(edges->stamps[2 * i], edges->stamps[2 * i + 1]);
    times->bounds.push_back(start == Times::unknown ? Period{} : Period{start, end});
  }
  return std::move(*times);
}

Times time_from_attributes(const NetcdfFile& file) {
  const auto start = read_moment(file.text(NetcdfFile::global, "time_coverage_start"), Calendar::standard);
  const auto end = read_moment(file.text(NetcdfFile::global, "time_coverage_end"), Calendar::standard);
  if (!start) return {};
  return {Calendar::standard, {start->stamp}, {end ? Period{start->stamp, end->stamp} : Period{}}};
}

}  // namespace eofcast::io
