#include "io/netcdf/forecast_times.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/netcdf/netcdf_time.hpp"
#include "io/netcdf/packing.hpp"
#include "io/text.hpp"
#include "io/time/lead.hpp"

namespace eofcast::io {
namespace {

size_t length_of(const ArrayFile& file, int dimension) { return dimension < 0 ? 1 : file.dimension_length(dimension); }

/// One lead for each start, if the two share their dimension.
size_t lead_count(const ArrayFile& file, const AxisRoles& axes) {
  return axes.lead_dimension == axes.start_dimension ? 1 : length_of(file, axes.lead_dimension);
}

/// Where a coordinate has its value for a pair.
size_t index_in(const ArrayFile& file, const NetcdfVariable& coordinate, const AxisRoles& axes, size_t start,
                size_t lead) {
  size_t index = 0;
  for (const int dimension : coordinate.dimensions)
    index = index * file.dimension_length(dimension) + (dimension == axes.start_dimension ? start : lead);
  return index;
}

std::vector<LeadTime> read_leads(const ArrayFile& file, const NetcdfVariable& axis) {
  const std::vector<double> values = unpacked_values(file, axis.id);
  const std::vector<double> edges = bound_numbers(file, axis.id, values);
  std::vector<LeadTime> leads;
  for (size_t i = 0; i < values.size(); ++i) {
    leads.push_back({values[i], units_of(file, axis.id), numbers_months(axis)});
    if (edges.size() == 2 * values.size())
      std::tie(leads[i].first, leads[i].last) = std::minmax(edges[2 * i], edges[2 * i + 1]);
  }
  return leads;
}

}  // namespace

Times forecast_times(const ArrayFile& file, const NetcdfVariable& variable, const AxisRoles& axes,
                     std::optional<Calendar> calendar) {
  const Times starts = read_times(file, axes.start->id, calendar);
  const std::vector<LeadTime> leads = read_leads(file, *axes.lead);
  // The valid time beside ECMWF's forecastMonth is the end of that month.
  const bool stated = axes.time != axes.start && !numbers_months(*axes.lead);
  const Times valid = stated ? read_times(file, axes.time->id, calendar) : Times{};
  require_at_most(static_cast<double>(starts.stamps.size()) * static_cast<double>(lead_count(file, axes)), most_steps,
                  "pairs of start and lead", file.path());

  Times times{stated ? valid.calendar : starts.calendar};
  for (size_t start = 0; start < starts.stamps.size(); ++start) {
    for (size_t lead = 0; lead < lead_count(file, axes); ++lead) {
      std::optional<Moment> moment =
          valid_moment(starts.stamps[start], leads[index_in(file, *axes.lead, axes, start, lead)], starts.calendar);
      if (stated) {
        const size_t at = index_in(file, *axes.time, axes, start, lead);
        if (!moment || moment->stamp != valid.stamps[at] || !valid.bounds.empty())
          moment = {valid.stamps[at], valid.bounds.empty() ? Period{} : valid.bounds[at]};
      }
      if (!moment)
        throw DataError(
            "{}: cannot tell what time {} is for: expected its lead {} in units such as months or hours, found '{}'",
            file.path(), variable.name, axes.lead->name, excerpt(leads.front().units));
      times.stamps.push_back(moment->stamp);
      times.bounds.push_back(moment->bounds);
      times.starts.push_back(starts.stamps[start]);
    }
  }
  return times;
}

Times along_time(const Times& pairs, const ArrayFile& file, const AxisRoles& axes, size_t other_index) {
  const size_t leads = lead_count(file, axes);
  Times times{pairs.calendar};
  for (size_t step = 0; step < length_of(file, axes.time_dimension); ++step) {
    const size_t at =
        axes.time_dimension == axes.start_dimension ? step * leads + other_index : other_index * leads + step;
    if (at >= pairs.stamps.size()) break;
    times.stamps.push_back(pairs.stamps[at]);
    times.bounds.push_back(pairs.bounds[at]);
    times.starts.push_back(pairs.starts[at]);
  }
  return times;
}

}  // namespace eofcast::io
