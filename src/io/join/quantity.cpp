#include "io/join/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "data/rate.hpp"
#include "io/join/sample.hpp"
#include "io/units.hpp"

namespace eofcast::io {
namespace {

/// Nothing on Earth is this cold, and no difference of its temperatures this large.
constexpr float least_earthly_kelvins = 100;
/// Land that was set to 0 K is seldom just that after packing or conversion.
constexpr double absolute_zero_margin = 1;

/// Over a year, in mm. Hardly any place has more than the first a day. None has more than the second, whereas all but
/// dry places have more a month.
constexpr double most_usual_daily_rain = 12, most_possible_daily_rain = 30;

/// Nothing if there are no values to go by.
std::optional<bool> are_absolute(const std::vector<Part>& parts) {
  const Window window = find_window(parts);
  if (window.part == none) return std::nullopt;
  size_t absolute = 0, others = 0;
  for (const float value : window.read(parts[window.part], window.slab.steps))
    if (value > -least_earthly_kelvins && std::abs(value) >= absolute_zero_margin)
      ++(value > least_earthly_kelvins ? absolute : others);
  return absolute > others;
}

/// Of the first twelve months.
double mean_millimetres(const std::vector<Part>& parts) {
  const Window window = find_window(parts);
  double sum = 0, count = 0;
  for (size_t part = window.part, left = 12; part < parts.size() && left > 0; ++part) {
    const auto to_millimetres = find_conversion(parts[part].variable, "mm");
    if (!to_millimetres || !same_layout(*parts[part].layout, *parts[window.part].layout)) continue;
    const size_t first = part == window.part ? window.slab.steps.first : 0;
    const IndexRange steps{first, std::min(first + left, parts[part].times.stamps.size())};
    left -= steps.size();
    for (const float value : window.read(parts[part], steps)) {
      sum += std::isnan(value) ? 0 : value * to_millimetres->scale;
      count += !std::isnan(value);
    }
  }
  return count > 0 ? sum / count : 0;
}

/// Users turn metres into millimetres, and some also multiply by the days of the month. Neither changes GRIB_stepType.
void settle_daily_amounts(std::vector<Part>& parts, bool units_stated, std::vector<std::string>& notes) {
  std::vector<Part> doubtful;
  const auto is_doubtful = [](const Part& part) {
    return part.variable.is_daily_amount && is_rainfall(part.variable) &&
           (part.edited || part.variable.units != part.daily_units);
  };
  for (Part& part : parts) {
    if (part.daily_units.empty()) continue;
    part.variable.is_daily_amount = !rate_of(part.variable.units) && find_conversion(part.variable, part.daily_units);
    if (is_doubtful(part)) doubtful.push_back(part);
  }
  if (doubtful.empty()) return;
  const double mean = mean_millimetres(doubtful);
  const Variable& variable = doubtful.front().variable;
  if (mean > most_usual_daily_rain && mean <= most_possible_daily_rain)
    throw DataError(
        "{0}: {1} is ECMWF's monthly rain, which is per day, but {2}, and its mean of {3:.0f} mm would suit a month "
        "too; "
        "set file_units = \"{4}/day\" or \"{4}/month\"",
        doubtful.front().path, variable.name, units_stated ? "`file_units` does not say so" : "it has been edited",
        mean, variable.units);
  const bool daily = mean <= most_usual_daily_rain;
  notes.push_back(fmt::format(
      "{0} is ECMWF's monthly rain, edited. By its size it is per {1}; if not, set file_units = \"{2}/{3}\".",
      variable.name, daily ? "day" : "month", variable.units, daily ? "month" : "day"));
  for (Part& part : parts)
    if (is_doubtful(part)) part.variable.is_daily_amount = daily;
}

}  // namespace

std::vector<float> settle_quantity(std::vector<Part>& parts, bool units_stated, std::vector<std::string>& notes) {
  settle_daily_amounts(parts, units_stated, notes);
  std::vector<Part> in_kelvins;
  for (const Part& part : parts)
    if (absolute_zero(part.variable.units) == 0.0 && !is_difference(part.variable)) in_kelvins.push_back(part);
  const std::optional<bool> absolute = are_absolute(in_kelvins);

  std::vector<float> floors;
  for (Part& part : parts) {
    std::optional<double> zero = absolute_zero(part.variable.units);
    if (zero == 0.0 && absolute == false) mark_as_difference(part.variable);
    if (zero == 0.0 && is_difference(part.variable)) zero = absolute_zero("degC");
    floors.push_back(zero ? static_cast<float>(*zero + absolute_zero_margin) : -INFINITY);
  }
  return floors;
}

}  // namespace eofcast::io
