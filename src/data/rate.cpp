#include "data/rate.hpp"

#include <string_view>

#include "core/text.hpp"

namespace eofcast {
namespace {

/// The units without their division by `word`, if they have one.
std::optional<std::string> without_divisor(const std::string& units, const std::string& word) {
  const std::string lower = lower_case(units) + " ";
  std::vector<std::string> spellings = {" / " + word, "/ " + word, "/" + word, " per " + word, "_per_" + word};
  for (const char* times : {" ", ".", "*", "·"})
    for (const char* inverse : {"-1", "^-1", "**-1", "^{-1}", "⁻¹"}) spellings.push_back(times + word + inverse);
  for (const std::string& spelling : spellings) {
    const size_t at = lower.find(spelling), end = at + spelling.size();
    if (at != std::string::npos && std::string_view(" /.)").find(lower[end]) != std::string_view::npos)
      return units.substr(0, at) + units.substr(end);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Rate> rate_of(const std::string& units) {
  const std::pair<Step, std::vector<std::string>> divisors[] = {
      {{.seconds = 1}, {"s", "sec", "second"}},           {{.seconds = 60}, {"min", "minute"}},
      {{.seconds = 3600}, {"h", "hr", "hour"}},           {{.seconds = seconds_per_day}, {"d", "dy", "day", "days"}},
      {{.seconds = 7 * seconds_per_day}, {"wk", "week"}}, {{.months = 1}, {"mo", "mon", "month"}},
      {{.months = 12}, {"a", "y", "yr", "year"}}};
  for (const auto& [per, words] : divisors)
    for (const std::string& word : words)
      if (const auto amount = without_divisor(units, word)) return Rate{*amount, per};
  return std::nullopt;
}

std::optional<Rate> rate_of(const Variable& variable) {
  if (variable.is_daily_amount) return Rate{variable.units, {.seconds = seconds_per_day}};
  return rate_of(variable.units);
}

}  // namespace eofcast
