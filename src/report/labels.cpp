#include "report/labels.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "report/detail.hpp"
#include "transform/season.hpp"

namespace eofcast::report {

Variable forecast_variable(const Input& target) {
  Variable variable = season_variable(target.series.variable, target.season ? target.statistic : Statistic::mean);
  for (const char* celsius : {"degc", "deg_c", "degree_c", "degrees_c", "celsius", "degree_celsius", "degrees_celsius"})
    if (lower_case(variable.units) == celsius) variable.units = "°C";
  if (variable.units == "day") variable.units = "days";
  return variable;
}

Wording Wording::of(const Input& target, const Forecast* forecast) {
  if (target.statistic == Statistic::onset)
    return {{"Early", "Near normal", "Late"}, "dryness", "Often no onset", "the rains often never begin"};
  if (target.statistic == Statistic::dry_spell)
    return {{"Shorter than normal", "Near normal", "Longer than normal"}, "dryness"};
  const bool is_wet = target.statistic == Statistic::wet_days || is_rainfall(target.series.variable) ||
                      (forecast != nullptr && forecast->is_amount);
  const std::array<std::string, 3> usual{"Below normal", "Near normal", "Above normal"};
  return is_wet ? Wording{usual, "wetness", "Dry season", "it is the dry season"} : Wording{usual, "anomaly"};
}

const Vocabulary& Vocabulary::of(const Series& record) {
  static const Vocabulary climate{
      .place = "place",
      .extent = "area",
      .normal = "Normal",
      .the_normal = "the normal of the training years",
      .scoring =
          "A hindcast is a forecast of a past time, made without that time's observations. All scores here set "
          "hindcasts against raw observations, weighted by area. Climatology is the training period's seasonal "
          "cycle; persistence carries the last anomaly forward.",
      .is_climate = true};
  static const Vocabulary dynamics{
      .place = "point",
      .extent = "points",
      .normal = "Training mean",
      .the_normal = "the mean of the training snapshots",
      .scoring =
          "A hindcast is a forecast from a step of the test period, made without any later snapshot. All scores "
          "here set hindcasts against the true snapshots, and every point counts alike. Of the two references, "
          "climatology always gives the mean of the training snapshots, and persistence the last snapshot.",
      .is_climate = false};
  return record.time.dated() ? climate : dynamics;
}

std::string Vocabulary::place_label(const std::string& name) const { return is_climate ? name : "Point " + name; }

std::string issue_label(Instant init, const Input& target) {
  const TimeAxis& time = target.series.time;
  return stamp_label(init, {.calendar = time.calendar, .step = target.season ? Step{.months = 1} : time.step});
}

std::string period_label(const std::string& period) {
  const size_t slash = period.find('/');
  if (slash == std::string::npos) return period;
  return period.substr(0, slash) + (period.find_first_of("- ") == std::string::npos ? "–" : " to ") +
         period.substr(slash + 1);
}

std::string variable_label(const Variable& variable) {
  return clipped(variable.long_name.empty() ? variable.name : variable.long_name);
}

std::string stamp_label(Instant stamp, const TimeAxis& time) {
  if (!time.dated()) return format_instant(stamp, time.calendar);
  constexpr const char* months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  const Date date = to_date(stamp, time.calendar);
  const char* month = months[date.month - 1];
  if (time.step.months > 0) return fmt::format("{} {}", month, date.year);
  if (time.step.seconds % seconds_per_day == 0) return fmt::format("{} {} {}", date.day, month, date.year);
  return fmt::format("{} {} {} {:02}:{:02}", date.day, month, date.year, date.second / 3600, date.second / 60 % 60);
}

std::string valid_label(Instant stamp, const Input& target) {
  if (!target.season) return stamp_label(stamp, target.series.time);
  const Season season = *target.season;
  const Date date = to_date(stamp, target.series.time.calendar);
  if (season.first_month + season.length <= 13) return fmt::format("{} {}", describe(season), date.year);
  const int first_year = date.year - (date.month < season.first_month ? 1 : 0);
  return fmt::format("{} {}/{:02}", describe(season), first_year, (first_year + 1) % 100);
}

std::string lead_axis_label(Step step) {
  const std::string unit = step.seconds == 7 * seconds_per_day ? "week" : describe(step);
  return unit.find(' ') == std::string::npos ? fmt::format("Lead ({}s)", unit)
                                             : fmt::format("Lead (steps of {})", unit);
}

Instant browser_time(Instant stamp, Calendar calendar) {
  if (calendar == Calendar::none) return stamp;
  constexpr Calendar browser = Calendar::proleptic_gregorian;
  const Date date = to_date(stamp, calendar);
  if (calendar == Calendar::standard && is_valid(date, browser)) return to_instant(date, browser);
  const auto new_year = [&](int later, Calendar in) { return to_instant({.year = date.year + later}, in); };
  return new_year(0, browser) + (stamp - new_year(0, calendar)) * (new_year(1, browser) - new_year(0, browser)) /
                                    (new_year(1, calendar) - new_year(0, calendar));
}

}  // namespace eofcast::report
