#include "io/units.hpp"

#include <udunits2.h>

#include <cmath>
#include <memory>
#include <mutex>

#include "core/error.hpp"
#include "data/rate.hpp"
#include "io/source.hpp"
#include "io/support_files.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Spellings that data use and UDUNITS-2 rejects or takes for something else: "C" is its coulomb, "mb" a millibarn.
std::string standard_spelling(const std::string& units) {
  std::string word = lower_case(units);
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '.'; });
  for (const std::string_view degree : {"degrees", "degree", "deg", "°"})
    if (word.starts_with(degree)) word.erase(0, degree.size());
  if (word.ends_with("scale")) word.resize(word.size() - 5);  // IRI's Celsius_scale
  if (is_one_of(word, {"c", "celsius", "centigrade"})) return "degC";
  if (is_one_of(word, {"k", "kelvin", "kelvins"})) return "K";
  if (is_one_of(word, {"f", "fahrenheit"})) return "degF";
  if (word == "mb") return "mbar";
  if (word == "gpm") return "m";
  return std::string(trim(units));
}

ut_system* unit_system() {
  static ut_system* const system = [] {
    ut_set_error_message_handler(ut_ignore);
    const std::string& path = support_files().units_database;
    return ut_read_xml(path.empty() ? nullptr : path.c_str());
  }();
  if (!system) throw Error("cannot load the UDUNITS-2 database; install libudunits2-data or set UDUNITS2_XML_PATH");
  return system;
}

int per_month(const std::string& units) {
  const std::optional<Rate> rate = rate_of(units);
  return rate && rate->per.months == 1 ? 1 : 0;
}

/// Of the months that a row lies in.
double mean_month_days(const TimeAxis& time, size_t row) {
  const Period period = time.periods[row];
  const double days = static_cast<double>(period.end - period.start) / seconds_per_day;
  if (time.step.months > 0) return days / std::max(1.0, std::round(days / 30.4));
  const Date date = to_date(period.middle(), time.calendar);
  return days_in_month(date.year, date.month, time.calendar);
}

}  // namespace

std::optional<double> absolute_zero(const std::string& units) {
  const std::string spelling = standard_spelling(units);
  if (spelling == "K") return 0;
  if (spelling == "degC") return -273.15;
  return spelling == "degF" ? std::optional(-459.67) : std::nullopt;
}

bool is_difference(const Variable& variable) {
  const std::string name = lower_case(variable.name);
  return name.find("anom") != name.npos || is_one_of(name, {"ssta", "dtr"}) ||
         variable.standard_name.starts_with("change_") ||
         is_described_as(variable, {"anom", "difference", "standard error", "standard deviation", "temperature range"});
}

void mark_as_difference(Variable& variable) {
  if (!is_difference(variable))
    variable.long_name = (variable.long_name.empty() ? variable.name : variable.long_name) + " (difference)";
}

void Conversion::apply(std::span<float> values, const TimeAxis& time, size_t row) const {
  constexpr double library_month_days = 365.242198781 / 12;
  if (!changes_values()) return;
  const double factor =
      month_power == 0 ? scale : scale * std::pow(library_month_days / mean_month_days(time, row), month_power);
  for (float& value : values) value = static_cast<float>(value * factor + offset);
}

std::optional<Conversion> find_conversion(const std::string& from, const std::string& to) {
  const std::string from_spelling = standard_spelling(from), to_spelling = standard_spelling(to);
  if (from_spelling == to_spelling) return Conversion{};
  if (from_spelling.empty() || to_spelling.empty()) return std::nullopt;

  static std::mutex library_mutex;
  const std::lock_guard lock(library_mutex);
  using Unit = std::unique_ptr<ut_unit, decltype(&ut_free)>;
  const Unit source(ut_parse(unit_system(), from_spelling.c_str(), UT_UTF8), ut_free);
  const Unit target(ut_parse(unit_system(), to_spelling.c_str(), UT_UTF8), ut_free);
  if (!source || !target) return std::nullopt;
  const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(ut_get_converter(source.get(), target.get()),
                                                                    cv_free);
  if (!converter) return std::nullopt;
  const auto at = [&](double value) { return cv_convert_double(converter.get(), value); };
  const Conversion line{(at(1024) - at(0)) / 1024, at(0)};
  // The library also converts to reciprocals and logarithms, which are other quantities.
  const bool linear = std::abs(at(1) - line.offset - line.scale) <= 1e-6 * std::abs(line.scale);
  return linear && std::isfinite(line.scale) ? std::optional(line) : std::nullopt;
}

std::optional<Conversion> find_conversion(const Variable& from, const std::string& to) {
  const std::string units = from.is_daily_amount && rate_of(to) ? from.units + " day-1" : from.units;
  std::optional<Conversion> conversion = find_conversion(units, to);
  for (const char* density : {"mm m2 kg-1", "kg m-2 mm-1"}) {
    if (!conversion && is_rainfall(from)) conversion = find_conversion(fmt::format("{} ({})", density, units), to);
  }
  if (conversion) conversion->month_power = per_month(units) - per_month(to);
  if (conversion && is_difference(from)) conversion->offset = 0;
  return conversion;
}

bool convert_units(Series& series, const std::string& to) {
  const auto conversion = find_conversion(series.variable, to);
  if (!conversion) return false;
  for (size_t row = 0; row < series.values.rows(); ++row) conversion->apply(series.values.row(row), series.time, row);
  series.variable.units = to;
  series.variable.is_daily_amount &= !rate_of(to);
  return true;
}

}  // namespace eofcast::io
