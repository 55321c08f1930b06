#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"
#include "data/space.hpp"
#include "data/time_axis.hpp"

namespace eofcast {

/// What is measured. The texts are the source's own, and any but `name` may be empty.
struct Variable {
  std::string name;
  std::string units;
  std::string long_name;
  std::string standard_name;
  /// An amount per day whose units do not say so, as in ECMWF's monthly means of rain.
  bool is_daily_amount = false;
};

/// Whether words of its standard or long name begin with one of these phrases, which are in lower case.
bool is_described_as(const Variable& variable, std::initializer_list<std::string_view> phrases);
/// Judged by whole words of the names, and by the units.
bool is_anomaly(const Variable& variable);
bool is_sea_surface_temperature(const Variable& variable);
bool is_rainfall(const Variable& variable);

/// One variable's record.
struct Series {
  Variable variable;
  TimeAxis time;
  Space space;
  Matrix<float> values;  ///< time x location; `missing_value` where not observed
  /// Sentences for the user on what was dropped, filled or assumed while reading.
  std::vector<std::string> notes;
};

/// Whether any of the values is not missing.
bool has_value(std::span<const float> values);

}  // namespace eofcast
