#include "io/netcdf/ecmwf.hpp"

#include <algorithm>

#include "io/grib/ecmwf_codes.hpp"
#include "io/netcdf/packing.hpp"
#include "io/text.hpp"
#include "io/time/lead.hpp"

namespace eofcast::io {
namespace {

std::vector<bool> marks_of(const ArrayFile& file, const NetcdfVariable& expver) {
  std::vector<bool> marks;
  if (expver.numeric) {
    for (const double number : file.values(expver.id)) marks.push_back(number == preliminary_expver);
  } else {
    for (const std::string& text : file.strings(expver.id)) marks.push_back(to_count(trim(text)) == preliminary_expver);
  }
  return marks;
}

/// cfgrib stamps a seasonal forecast's monthly mean with the end of its step, which is the first of the next month.
/// Months differ in length, so with several starts it also makes up steps that end no month, and leaves them empty.
bool restamp_months(Times& times) {
  const auto on_a_first = [&](Instant stamp) {
    return stamp != Times::unknown && month_holding(stamp, times.calendar).stamp == stamp;
  };
  bool monthly = !times.starts.empty();
  for (size_t i = 0; i < times.starts.size(); ++i)
    monthly &= on_a_first(times.starts[i]) && times.stamps[i] >= times.starts[i] + shortest_month;
  if (!monthly && !std::ranges::all_of(times.stamps, on_a_first)) return false;
  if (std::ranges::none_of(times.stamps, on_a_first)) return false;
  times.bounds.clear();
  for (Instant& stamp : times.stamps) {
    const Moment month = on_a_first(stamp) ? month_holding(stamp - 1, times.calendar) : Moment{Times::unknown};
    stamp = month.stamp;
    times.bounds.push_back(month.bounds);
  }
  return true;
}

}  // namespace

void heed_grib_attributes(const Structure& structure, const NetcdfVariable& variable, const AxisRoles& axes,
                          Part& part) {
  const ArrayFile& file = structure.file();
  const std::string history = file.text(ArrayFile::global, "history");
  const bool converted = history.find("grib_to_netcdf") != history.npos;
  // An array taken from such a file has lost the history.
  const bool older = converted || (variable.name == "tp" && part.variable.long_name == "Total precipitation");
  std::string step_type = file.text(variable.id, "GRIB_stepType");
  const bool declared = !step_type.empty();
  Times& times = part.times;
  // The older converter does not state the kind of step, so it follows from the quantity and the times.
  if (!declared && older && is_ecmwf_accumulation(variable.name)) {
    const bool monthly = times.stamps.size() > 1 && times.stamps[0] != Times::unknown &&
                         times.stamps[1] >= times.stamps[0] + 28 * seconds_per_day;
    step_type = monthly ? "avgad" : "accum";
  }

  if (step_type == "avgad" && !part.accumulated) {
    const std::string original = file.text(variable.id, "GRIB_units");
    part.daily_units = original.empty() ? (variable.name == "tp" ? "m" : part.variable.units) : original;
    // A line more of history means that some program has been at the values.
    part.edited = !declared && (!converted || history.find('\n') != history.npos);
    if (part.edited && !is_rainfall(part.variable)) part.daily_units.clear();
  }

  const auto has_length = [](const Period& bounds) { return bounds.end > bounds.start; };
  if (!axes.time || std::ranges::any_of(times.bounds, has_length) || axes.time->name == "verifying_time") return;
  const bool forecast_mean =
      is_one_of(file.text(variable.id, "GRIB_dataType"), {"fcmean", "fcmax", "fcmin", "fcstdev"});
  if (forecast_mean && (axes.lead || axes.time->name == "valid_time") && restamp_months(times)) return;
  if (!forecast_mean && !covers_its_step(step_type)) return;
  part.accumulated |= step_type == "accum";
  // Daily statistics keep the attributes of the hours that they were made of, but are stamped at their start. They
  // have lost the lead, the versions and the converter's units.
  const bool as_converted = axes.lead || (declared && (!preliminary_steps(structure, axes).empty() ||
                                                       units_of(file, axes.time->id) == "seconds since 1970-01-01"));
  times.ends_steps_under = as_converted ? shortest_month : seconds_per_day;
}

std::vector<bool> preliminary_steps(const Structure& structure, const AxisRoles& axes) {
  const NetcdfVariable* expver = structure.find("expver");
  if (!expver || axes.time_dimension < 0) return {};
  if (expver->dimensions == std::vector{axes.time_dimension}) return marks_of(structure.file(), *expver);
  // A file of one version may give it once.
  const bool all = expver->dimensions.empty() && marks_of(structure.file(), *expver) == std::vector{true};
  return std::vector<bool>(all ? structure.file().dimension_length(axes.time_dimension) : 0, true);
}

std::vector<bool> preliminary_versions(const Structure& structure, const AxisRoles& axes) {
  if (axes.version_dimension < 0) return {};
  const NetcdfVariable* expver = structure.axis_of(axes.version_dimension);
  return expver ? marks_of(structure.file(), *expver)
                : std::vector<bool>(structure.file().dimension_length(axes.version_dimension));
}

}  // namespace eofcast::io
