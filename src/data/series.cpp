#include "data/series.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string_view>

#include "core/text.hpp"

namespace eofcast {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_named(const Variable& variable, Words names) {
  return std::find(names.begin(), names.end(), lower_case(variable.name)) != names.end();
}

bool mentions(const Variable& variable, Words phrases) {
  std::string text = lower_case(variable.name + " " + variable.standard_name + " " + variable.long_name);
  std::replace(text.begin(), text.end(), '_', ' ');
  return std::any_of(phrases.begin(), phrases.end(),
                     [&](auto phrase) { return text.find(phrase) != std::string::npos; });
}

}  // namespace

bool is_sea_surface_temperature(const Variable& variable) {
  return is_named(variable, {"tos", "thetao"}) || mentions(variable, {"sst", "sea surface temperature"});
}

bool is_rainfall(const Variable& variable) {
  if (mentions(variable, {"anom", "index"})) return false;
  return is_named(variable, {"pr", "pre", "tp", "ppt", "rr", "rfe", "rf"}) ||
         mentions(variable, {"prec", "prcp", "prate", "rain"}) || variable.units == "mm/day" ||
         variable.units == "mm/month";
}

bool has_value(std::span<const float> values) {
  return std::ranges::any_of(values, [](float value) { return !std::isnan(value); });
}

}  // namespace eofcast
