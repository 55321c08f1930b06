#include "io/guidance/netcdf_forecasts.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/netcdf/forecast_times.hpp"
#include "io/netcdf/netcdf_layout.hpp"
#include "io/netcdf/netcdf_time.hpp"
#include "io/netcdf/packing.hpp"
#include "io/output/forecast_writer.hpp"
#include "io/text.hpp"
#include "io/time/lattice.hpp"
#include "io/time/time_units.hpp"

namespace eofcast::io {
namespace {

/// How far from a whole number of mean steps a lead of whole steps can lie: February is 8% short.
constexpr double step_tolerance = 0.1;

bool names_members(const std::string& name) {
  const std::string lower = lower_case(name);
  return is_one_of(lower, {"m", "number", "realization"}) || lower.starts_with("ens") || lower.starts_with("member");
}

bool in_months(const LeadTime& lead) { return lower_case(lead.units).starts_with("mon"); }
bool has_length(Period period) { return period.end > period.start; }

/// Gives units that `valid_moment` knows to a lead that has climpred's own, or none.
void give_units(LeadTime& lead, const ForecastTarget& target) {
  if (lead.numbers_months || time_after(0, 0, lead.units, Calendar::standard)) return;
  const Step step = lead.units == "seasons"   ? Step{.months = 3}
                    : lead.units == "pentads" ? Step{.seconds = 5 * seconds_per_day}
                    : target.seasonal         ? Step{.months = 1}
                                              : target.time.step;
  if (step.within_months || step == Step{}) return;
  if (lead.first == lead.last && lead.value - std::floor(lead.value) == 0.5)
    std::tie(lead.first, lead.last) = std::pair(lead.value - 0.5, lead.value + 0.5);
  lead.units = step.months > 0 ? "months" : "seconds";
  for (double* number : {&lead.value, &lead.first, &lead.last})
    *number *= step.months > 0 ? step.months : static_cast<double>(step.seconds);
}

/// The period so many steps after the one that a record has, or would have, for a stamp.
Period period_after_stamp(const TimeAxis& time, Instant stamp, Instant steps) {
  const auto [first, end] = time.periods.front();
  if (time.step.within_months)
    return month_part(month_part_at(stamp, time.step, time.calendar) + steps, time.step, time.calendar);
  if (time.step.months > 0) {
    const Date from = to_date(time.stamps.front(), time.calendar), to = to_date(stamp, time.calendar);
    const auto months = static_cast<int>(
        floor_to(12 * (to.year - from.year) + to.month - from.month, time.step.months) + steps * time.step.months);
    return {add_months(first, months, time.calendar), add_months(end, months, time.calendar)};
  }
  const Instant origin = time.stamps.front() - first < time.step.seconds ? first : time.stamps.front();
  const Instant shift = floor_to(stamp - origin, time.step.seconds) + steps * time.step.seconds;
  return {first + shift, end + shift};
}

/// The month, day or other unit of a lead that a stamp stands for.
Period unit_at(Instant stamp, const LeadTime& lead, Calendar calendar) {
  if (in_months(lead)) return month_holding(stamp, calendar).bounds;
  const Instant length = time_after(stamp, 1, lead.units, calendar).value_or(stamp) - stamp;
  const Instant start = length >= seconds_per_day ? floor_to(stamp, seconds_per_day) : stamp;
  return {start, start + length};
}

}  // namespace

NetcdfForecasts::NetcdfForecasts(const Structure& structure, const NetcdfVariable& variable,
                                 const ForecastTarget& target)
    : structure_(structure), file_(structure.file()), variable_(variable), target_(target) {
  for (const int owner : {ArrayFile::global, variable.id})
    if (file_.text(owner, "validation").starts_with("leave-out"))
      throw DataError(
          "{}: these hindcasts were made with leave_out, so each has seen later years; make them with train_until",
          file_.path());
  for (const int dimension : variable.dimensions) {
    const std::string name = file_.dimension_name(dimension);
    const NetcdfVariable* axis = structure.axis_of(dimension);
    if (names_members(name) || (axis && file_.text(axis->id, "standard_name") == "realization"))
      member_dimension_ = dimension;
    if (lower_case(name) == "model") model_dimension_ = dimension;
  }
  axes_ = structure.axes_of(variable, true, {member_dimension_, model_dimension_});
  // Tools label any `time` as CF's valid time. If it truly is, taking it for the start only makes the forecasts late.
  const NetcdfVariable* lead = structure.coordinate(Role::lead, variable, variable.dimensions);
  if (!axes_.lead && lead && lead->is_axis && axes_.time && axes_.time->is_axis && axes_.time->name == "time") {
    std::tie(axes_.start, axes_.start_dimension) = std::pair(axes_.time, axes_.time_dimension);
    std::tie(axes_.lead, axes_.lead_dimension) = std::pair(lead, lead->dimensions.front());
  }
  if (axes_.lead) return;
  // An average over the leads of a season has lost their axis.
  if (!target.seasonal || !axes_.time || !is_start(file_, *axes_.time))
    throw DataError(
        "{}: expected {} to have a start (init, init_time, S, time or forecast_reference_time) and a lead (lead, L, "
        "step or forecastMonth); give a record with one axis of time as a [[predictor]]",
        file_.path(), variable.name);
  std::tie(axes_.start, axes_.start_dimension) = std::pair(axes_.time, axes_.time_dimension);
}

bool NetcdfForecasts::counts_from_observation() const {
  if (!axes_.lead || axes_.lead->name != "lead") return false;
  const std::vector<double> leads = unpacked_values(file_, axes_.lead->id);
  if (std::ranges::any_of(leads, [](double lead) { return lead > std::floor(lead); })) return false;
  return axes_.start->name == "init" || (axes_.start->name == "init_time" && std::ranges::count(leads, 0) == 0);
}

LeadTime NetcdfForecasts::lead_unit() const {
  LeadTime unit{.units = units_of(file_, axes_.lead->id)};
  give_units(unit, target_);
  return unit;
}

// IRI's library labels counts of months with a calendar of 360 days, though their days are the real ones.
std::optional<Calendar> NetcdfForecasts::calendar_for(std::optional<Calendar> stated) const {
  const bool counts_months = lower_case(units_of(file_, axes_.start->id)).starts_with("months since");
  return !stated && counts_months && axes_.time == axes_.start ? target_.time.calendar : stated;
}

Times NetcdfForecasts::times(std::optional<Calendar> calendar) const {
  calendar = calendar_for(calendar);
  if (!axes_.lead) {
    Times times = read_times(file_, axes_.start->id, calendar);
    times.starts = times.stamps;
    times.bounds.clear();
    for (const Instant start : times.starts)
      times.bounds.push_back(start == Times::unknown ? Period{} : month_holding(start, times.calendar).bounds);
    return times;
  }
  std::vector<LeadTime> leads = read_leads(file_, *axes_.lead);
  const bool counts = counts_from_observation();
  for (LeadTime& lead : leads) {
    if (counts) lead.first = lead.last = 0;
    give_units(lead, target_);
  }
  return forecast_times(file_, variable_, axes_, leads, calendar);
}

void NetcdfForecasts::count_from_observation(std::vector<ForecastMap>& pairs, Calendar own,
                                             std::optional<Calendar> stated) const {
  const TimeAxis& time = target_.time;
  const Times inits = read_times(file_, axes_.start->id, calendar_for(stated));
  const std::optional<Season> season = parse_season(file_.text(ArrayFile::global, "season"));
  const LeadTime unit = lead_unit();
  const double step_seconds = days_in_year(time.calendar) * seconds_per_day / time.steps_per_year();
  const auto steps_ahead = [&](const ForecastMap& pair) {
    return static_cast<double>(pair.period.start - pair.start) / step_seconds;
  };
  const bool on_steps = time.step != Step{} && !season && std::ranges::all_of(pairs, [&](const ForecastMap& pair) {
                          const double steps = steps_ahead(pair);
                          return steps == 0 || (steps > 0.5 && std::abs(steps - std::round(steps)) < step_tolerance);
                        });
  const auto on_target = [&](Instant init, Instant steps) {
    const Period period = period_after_stamp(time, convert_calendar(init, own, time.calendar), steps);
    return Period{convert_calendar(period.start, time.calendar, own), convert_calendar(period.end, time.calendar, own)};
  };
  for (ForecastMap& pair : pairs) {
    const Instant stamp = pair.period.start;
    if (!has_length(pair.period))
      pair.period = season     ? season_at(stamp, *season, own)
                    : on_steps ? on_target(pair.start, std::llround(steps_ahead(pair)))
                               : unit_at(stamp, unit, own);
    if (pair.step < inits.bounds.size() && has_length(inits.bounds[pair.step])) {
      pair.known = inits.bounds[pair.step].end;
    } else {
      pair.known = season     ? month_holding(pair.start, own).bounds.end
                   : on_steps ? on_target(pair.start, 0).end
                              : unit_at(pair.start, unit, own).end;
    }
  }
}

std::vector<ForecastMap> NetcdfForecasts::pairs_of(const Times& times, std::optional<Calendar> calendar) const {
  const size_t leads = axes_.lead_dimension == axes_.start_dimension ? 1 : length(axes_.lead_dimension);
  const bool counts = counts_from_observation();
  const bool monthly = axes_.lead && in_months(lead_unit());
  std::vector<ForecastMap> pairs;
  for (size_t i = 0; i < times.stamps.size(); ++i) {
    const Instant stamp = times.stamps[i], own_start = times.starts[i];
    if (stamp == Times::unknown || own_start == Times::unknown) continue;
    const Instant start =
        axes_.lead && numbers_months(*axes_.lead) ? nominal_start(own_start, times.calendar) : own_start;
    const Period period = has_length(times.bounds[i]) ? times.bounds[i]
                          : monthly && !counts        ? month_holding(stamp, times.calendar).bounds
                                                      : Period{stamp, stamp};
    pairs.push_back({i / leads, i % leads, start, start, period, {0, start - own_start}});
  }
  if (counts) count_from_observation(pairs, times.calendar, calendar);
  return pairs;
}

std::vector<double> NetcdfForecasts::member_numbers() const {
  if (member_dimension_ >= 0) return read_axis(structure_, member_dimension_).values;
  for (const NetcdfVariable& scalar : structure_.variables())
    if (scalar.dimensions.empty() && scalar.numeric && names_members(scalar.name)) return file_.values(scalar.id);
  return {0};
}

std::vector<std::string> NetcdfForecasts::model_names() const {
  const NetcdfVariable* labels =
      model_dimension_ < 0 ? structure_.find("model", &variable_) : structure_.axis_of(model_dimension_);
  std::vector<std::string> names;
  if (labels && !labels->numeric && (model_dimension_ >= 0 || labels->dimensions.empty())) {
    for (const std::string& label : file_.strings(labels->id)) names.emplace_back(trim(label));
  } else if (model_dimension_ >= 0) {
    for (const double number : read_axis(structure_, model_dimension_).values)
      names.push_back(fmt::format("model {:g}", number));
  }
  for (const std::string& name : names)
    if (name.empty() || std::ranges::count(names, name) > 1)
      throw DataError("{}: each model needs a name of its own; found {}", file_.path(), listed(names));
  return names;
}

ForecastPart NetcdfForecasts::maps(Part part, std::optional<Calendar> calendar, std::optional<double> level) const {
  // The reader numbers the combinations of all these dimensions, with the last running fastest.
  size_t stride = 1, lead_stride = 0, member_stride = 0, model_stride = 0, level_stride = 0;
  Axis levels;
  for (size_t i = axes_.level_dimensions.size(); i-- > 0;) {
    const int dimension = axes_.level_dimensions[i];
    if (dimension == axes_.lead_dimension) {
      lead_stride = stride;
    } else if (dimension == member_dimension_) {
      member_stride = stride;
    } else if (dimension == model_dimension_) {
      model_stride = stride;
    } else if (levels.values.size() < 2) {
      std::tie(levels, level_stride) = std::pair(read_axis(structure_, dimension), stride);
    } else if (length(dimension) > 1) {
      throw DataError("{}: {} has the axes {} and {}, and `level` can choose along one only", file_.path(),
                      variable_.name, file_.dimension_name(dimension), levels.name);
    }
    stride *= length(dimension);
  }
  const size_t first = chosen_level(part, levels, level) * level_stride;
  const std::vector<ForecastMap> pairs = pairs_of(part.times, calendar);
  const std::vector<double> members = member_numbers();
  const double count = static_cast<double>(pairs.size()) * static_cast<double>(members.size()) *
                       static_cast<double>(length(model_dimension_));
  require_memory(2 * count * sizeof(ForecastMap), file_.path());

  ForecastPart forecasts{std::move(part), {}, model_names(), model_dimension_ >= 0};
  for (size_t model = 0; model < length(model_dimension_); ++model) {
    for (size_t member = 0; member < members.size(); ++member) {
      for (ForecastMap map : pairs) {
        map.level = first + map.level * lead_stride + member * member_stride + model * model_stride;
        std::tie(map.member.first, map.model) = std::pair(members[member], model);
        forecasts.maps.push_back(map);
      }
    }
  }
  return forecasts;
}

}  // namespace eofcast::io
