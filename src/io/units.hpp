#pragma once

#include <optional>
#include <span>
#include <string>

#include "data/series.hpp"

namespace eofcast::io {

struct Conversion {
  double scale = 1, offset = 0;
  /// 1 from a rate per month to any other, -1 the other way. UDUNITS-2 takes all months to be equally long.
  int month_power = 0;

  bool changes_values() const { return scale != 1 || offset != 0 || month_power != 0; }
  /// The values are those of one row of a time axis.
  void apply(std::span<float> values, const TimeAxis& time, size_t row) const;
};

/// In these units; nothing unless they are those of a temperature.
std::optional<double> absolute_zero(const std::string& units);

/// A difference of temperatures is the same in kelvin and in degrees Celsius. Its names tell, so that a model keeps it.
bool is_difference(const Variable& variable);
void mark_as_difference(Variable& variable);

/// Nothing unless the units are spelt alike, or UDUNITS-2 knows a linear conversion between them.
std::optional<Conversion> find_conversion(const std::string& from, const std::string& to);
/// The same for a variable's values. It also takes a kilogram of rain on a square metre for a millimetre, an amount per
/// day for a rate, and converts a difference with no offset.
std::optional<Conversion> find_conversion(const Variable& from, const std::string& to);

}  // namespace eofcast::io
