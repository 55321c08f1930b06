#include "io/time/time_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {
namespace {

/// Keeps every sum of times far from overflow.
constexpr double most_years = 200000;

struct Unit {
  double seconds = 0;
  int months = 0;
};

std::optional<Unit> parse_unit(std::string_view word) {
  if (word == "ms") return Unit{1e-3};
  if (word == "us") return Unit{1e-6};
  if (word == "ns") return Unit{1e-9};
  if (word.size() > 1 && word.ends_with('s')) word.remove_suffix(1);
  if (word == "nanosecond") return Unit{1e-9};
  if (word == "microsecond") return Unit{1e-6};
  if (is_one_of(word, {"millisecond", "msec"})) return Unit{1e-3};
  if (is_one_of(word, {"second", "sec", "s"})) return Unit{1};
  if (is_one_of(word, {"minute", "min"})) return Unit{60};
  if (is_one_of(word, {"hour", "hr", "h"})) return Unit{3600};
  if (is_one_of(word, {"day", "d"})) return Unit{seconds_per_day};
  if (word == "week") return Unit{7 * seconds_per_day};
  if (is_one_of(word, {"month", "mon"})) return Unit{.months = 1};
  if (is_one_of(word, {"year", "yr", "common_year"})) return Unit{.months = 12};
  return std::nullopt;
}

/// CF lets the year have any number of digits, as in "1-1-1".
std::optional<Instant> parse_origin(std::string_view text, Calendar calendar) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const bool day_first = digits <= 2 && parse_date(text).value_or(WrittenDate{.short_year = true}).short_year == false;
  const std::string padded = std::string(digits < 4 && !day_first ? 4 - digits : 0, '0').append(text);
  const auto written = parse_date(padded);
  if (!written || (written->order_open && written->date.day != written->date.month)) return std::nullopt;
  const auto moment = to_moment(*written, calendar);
  return moment ? std::optional(moment->stamp) : std::nullopt;
}

Instant after(Instant origin, double count, Unit unit, Calendar calendar) {
  const double years = count * (unit.months / 12.0 + unit.seconds / (365.0 * seconds_per_day));
  if (!(std::abs(years) < most_years)) return Times::unknown;
  if (unit.months == 0) return origin + std::llround(count * unit.seconds);
  // Twelfths of a year are not exact, least of all in single precision.
  double months = count * unit.months;
  if (unit.months > 1 && std::abs(std::remainder(months, 0.5)) < 0.01) months = std::round(months * 2) / 2;
  const int whole = static_cast<int>(std::floor(months));
  const Instant start = add_months(origin, whole, calendar), end = add_months(origin, whole + 1, calendar);
  return start + std::llround((months - whole) * static_cast<double>(end - start));
}

std::optional<Times> since_origin(std::span<const double> numbers, std::string_view unit_text,
                                  std::string_view origin_text, Calendar calendar) {
  const std::vector<std::string_view> words = split(unit_text);  // "calendar months", "Julian days"
  const auto unit = words.empty() ? std::nullopt : parse_unit(words.back());
  const auto origin = parse_origin(trim(origin_text), calendar);
  if (!unit || !origin || to_number(words.front())) return std::nullopt;
  Times times{calendar};
  for (const double number : numbers) times.stamps.push_back(after(*origin, number, *unit, calendar));
  return times;
}

std::optional<Moment> spelt_date(double number, bool years, bool decimal, bool monthly, Calendar calendar) {
  if (!(number >= 0 && number < (years ? most_years : 1e14))) return std::nullopt;
  if (years && decimal) return Moment{decimal_year(number, monthly, calendar)};
  if (years) return to_moment({{static_cast<int>(number)}, 12}, calendar);
  auto written = parse_date(fmt::format("{:.0f}", std::floor(number)));
  if (!written) return std::nullopt;
  written->date.second += static_cast<int>(std::lround((number - std::floor(number)) * seconds_per_day));
  return to_moment(*written, calendar);
}

std::optional<Times> spelt_dates(std::span<const double> numbers, std::string_view units, Calendar calendar) {
  const auto all = [&](auto holds) {
    return std::ranges::all_of(numbers, [&](double number) { return std::isnan(number) || holds(number); });
  };
  const bool names_years = units.find("year") != units.npos || is_one_of(units, {"yr", "yyyy", "a"});
  if (!units.empty() && units != "1" && !names_years && units.find("yyyy") == units.npos &&
      units.find("%y") == units.npos)
    return std::nullopt;
  const bool years = all([&](double number) { return number < 3000 && (names_years || number >= 1000); });
  if (!years && !all([](double number) { return number >= 100000; })) return std::nullopt;
  const bool decimal = !all([](double number) { return number == std::floor(number); }), monthly = all(marks_a_month);
  Times times{calendar};
  for (const double number : numbers) {
    const auto moment = spelt_date(number, years, decimal, monthly, calendar);
    if (!moment && !std::isnan(number)) return std::nullopt;
    times.stamps.push_back(moment ? moment->stamp : Times::unknown);
    times.bounds.push_back(moment ? moment->bounds : Period{});
  }
  return times;
}

}  // namespace

bool are_time_units(std::string_view units) {
  const std::string lower = lower_case(units);
  return lower.find(" since ") != lower.npos || lower.find(" as %y") != lower.npos;
}

std::optional<Instant> time_after(Instant origin, double count, std::string_view units, Calendar calendar) {
  const auto unit = parse_unit(lower_case(trim(units)));
  return unit ? std::optional(after(origin, count, *unit, calendar)) : std::nullopt;
}

std::optional<Times> decode_times(std::span<const double> numbers, std::string_view units, Calendar calendar) {
  const std::string lower = lower_case(trim(units));
  const size_t at = lower.find(" since ");
  if (at == lower.npos) return spelt_dates(numbers, lower, calendar);
  return since_origin(numbers, std::string_view(lower).substr(0, at), trim(units).substr(at + 7), calendar);
}

}  // namespace eofcast::io
