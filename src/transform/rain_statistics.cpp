#include "transform/rain_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "data/rate.hpp"

namespace eofcast {
namespace {

/// Whether an amount reaches a threshold. One that equals it may have been rounded down by packing or a change of
/// units.
bool reaches_amount(double amount, double threshold) { return amount >= threshold * (1 - 1e-6); }

/// For each day, how many dry days there are in a row from it on.
std::vector<size_t> dry_days_from(std::span<const float> days, double wet_day) {
  std::vector<size_t> runs(days.size() + 1);
  for (size_t day = days.size(); day-- > 0;) runs[day] = reaches_amount(days[day], wet_day) ? 0 : runs[day + 1] + 1;
  return runs;
}

size_t spell_or_onset(std::span<const float> days, Statistic statistic, const RainRules& rules) {
  const std::vector<size_t> dry = dry_days_from(days, rules.wet_day);
  if (statistic == Statistic::dry_spell) return std::ranges::max(dry);
  for (auto end = static_cast<size_t>(rules.onset_days); end <= days.size(); ++end) {
    const auto wet = days.first(end).last(rules.onset_days);
    const auto watched = std::span(dry).subspan(end - 1).first(std::min<size_t>(rules.onset_watch, dry.size() - end));
    if (reaches_amount(std::accumulate(wet.begin(), wet.end(), 0.0), rules.onset_rain) &&
        std::ranges::max(watched) < static_cast<size_t>(rules.onset_dry_days))
      return end;
  }
  return days.size() + 1;
}

}  // namespace

// xarray would turn values in "days" into time spans.
Variable rain_variable(Statistic statistic) {
  if (statistic == Statistic::wet_days) return {"wet_days", "day", "Number of wet days"};
  if (statistic == Statistic::dry_spell) return {"dry_spell", "day", "Longest dry spell"};
  return {"onset", "day", "Onset of the rains"};
}

double millimetres_per_unit(const Series& series, Statistic statistic, const std::string& label) {
  if (series.time.step != Step{.seconds = seconds_per_day})
    throw UsageError(R"({}: statistic = "{}" needs daily rain, found steps of {}; give daily data)", label,
                     describe(statistic), describe(series.time.step));
  const std::optional<Rate> rate = rate_of(series.variable);
  std::string amount = lower_case(rate ? rate->amount : series.variable.units);
  std::erase_if(amount, [](char letter) { return letter == ' ' || letter == '*' || letter == '^'; });
  constexpr std::string_view spellings[] = {"",           "mm",          "millimeter", "millimeters",
                                            "millimetre", "millimetres", "kgm-2",      "kg/m2"};
  if (std::ranges::count(spellings, amount) == 0 || (rate && rate->per.seconds == 0))
    throw UsageError(R"({}: statistic = "{}" needs rain in millimetres, found "{}"; to convert it, set units = "{}")",
                     label, describe(statistic), series.variable.units, rate ? "mm/day" : "mm");
  return rate ? static_cast<double>(seconds_per_day) / static_cast<double>(rate->per.seconds) : 1;
}

float rain_statistic(std::span<const float> days, Statistic statistic, const RainRules& rules) {
  const auto is_missing = [](float day) { return std::isnan(day); };
  const auto gaps = static_cast<size_t>(std::ranges::count_if(days, is_missing));
  if (statistic == Statistic::wet_days) {
    const auto wet = std::ranges::count_if(days, [&](float day) { return reaches_amount(day, rules.wet_day); });
    return static_cast<float>(wet) * static_cast<float>(days.size()) / static_cast<float>(days.size() - gaps);
  }
  // More rain never makes a spell longer or the onset later, so the two extremes bound all that could have been.
  const auto with_gaps_as = [&](float amount) {
    std::vector<float> filled(days.begin(), days.end());
    std::ranges::replace_if(filled, is_missing, amount);
    return spell_or_onset(filled, statistic, rules);
  };
  const size_t if_dry = with_gaps_as(0);
  return gaps == 0 || with_gaps_as(HUGE_VALF) == if_dry ? static_cast<float>(if_dry) : missing_value;
}

}  // namespace eofcast
