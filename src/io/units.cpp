#include "io/units.hpp"

#include <udunits2.h>

#include <cmath>
#include <memory>
#include <mutex>

#include "core/error.hpp"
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

}  // namespace

void Conversion::apply(std::span<float> values) const {
  if (scale == 1 && offset == 0) return;
  for (float& value : values) value = static_cast<float>(value * scale + offset);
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

bool convert_units(std::span<float> values, const std::string& from, const std::string& to) {
  const auto conversion = find_conversion(from, to);
  if (conversion) conversion->apply(values);
  return conversion.has_value();
}

}  // namespace eofcast::io
