#include "app/lead_steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"

namespace eofcast::app {
namespace {

constexpr double most_leads = 100'000;

/// How many steps of the observations each lead lies after `init`, by `valid_time` or else by its units.
std::vector<double> distances_of(const io::ForecastSource& file, const TimeAxis& time) {
  const double year_seconds = days_in_year(time.calendar) * seconds_per_day;
  const double step_seconds = year_seconds / time.steps_per_year();
  const Step unit = file.layout().step;
  const double unit_steps =
      unit == Step{} ? 1 : (unit.months * year_seconds / 12 + static_cast<double>(unit.seconds)) / step_seconds;
  const std::vector<Instant> valid = file.valid_times(0);
  // Where in its month a stamp lies says nothing of the lead.
  const auto steps_to = [&](Instant instant) {
    if (time.step.months == 0) return static_cast<double>(instant - file.inits().front()) / step_seconds;
    const Date from = to_date(file.inits().front(), time.calendar), to = to_date(instant, time.calendar);
    return static_cast<double>(12 * (to.year - from.year) + to.month - from.month) / time.step.months;
  };
  std::vector<double> distances = file.leads();
  for (size_t lead = 0; lead < distances.size(); ++lead) {
    if (!std::isfinite(distances[lead])) distances[lead] = -most_leads;
    distances[lead] = valid.empty() ? distances[lead] * unit_steps : steps_to(valid[lead]);
  }
  return distances;
}

}  // namespace

LeadSteps LeadSteps::of(const io::ForecastSource& file, const TimeAxis& observed, bool seasonal,
                        const std::string& path) {
  const std::vector<double>& leads = file.leads();
  const std::vector<double> distances = distances_of(file, observed);
  std::vector<size_t> order(leads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t lead) { return distances[lead]; });
  // A lead of 0.5 months is the middle of the first month, while 28 days are a whole one.
  const double least = distances[order.front()], first = std::floor(least + 0.25);
  LeadSteps result{std::vector<size_t>(leads.size()), order.front(), 0, !seasonal && first < 1};

  const bool short_unit = file.layout().step.months == 0 && file.layout().step.seconds > 0;
  for (const size_t lead : order) {
    const double distance = distances[lead];
    const double step =
        seasonal ? static_cast<double>(result.furthest_step + 1) : std::max(first, 1.0) + std::round(distance - least);
    if (!seasonal && (distance <= -1 || step > most_leads))
      throw DataError("{}: leads must lie from 0 to {} steps ({}) of the observations after init; lead {} lies at {:g}",
                      path, most_leads, describe(observed.step), leads[lead], distance);
    if (!seasonal && leads[lead] == 1 && distance >= 1.75)
      throw DataError(
          "{}: the forecast's time step is {:.0f} steps ({}) of the observations; average them to match, as with --set "
          "target.average=month",
          path, distance, describe(observed.step));
    if (step <= static_cast<double>(result.furthest_step) ||
        (!seasonal && short_unit && leads[lead] > 0 && distance < 0.25))
      throw DataError(
          "{}: lead {} has no step ({}) of the observations to itself; give observations with the forecast's time step",
          path, leads[lead], describe(observed.step));
    result.furthest_step = result.steps[lead] = static_cast<size_t>(step);
  }
  return result;
}

}  // namespace eofcast::app
