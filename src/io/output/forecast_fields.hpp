#pragma once

#include <string>
#include <vector>

#include "data/forecast.hpp"
#include "data/series.hpp"

namespace eofcast::io {

/// One quantity of a forecast, as lead x location.
struct ForecastField {
  /// One that starts with an underscore follows the name of the variable.
  std::string name;
  std::string meaning, units;
  Matrix<float> values;

  std::string full_name(const std::string& variable) const {
    return name.empty() || name[0] == '_' ? variable + name : name;
  }
};

/// Scores of a model's hindcast, which go with its seasonal forecasts so that their mask can be drawn again.
struct HindcastScores {
  std::vector<ForecastField> of_places, of_boxes;
};
/// What comes before the name of the metric in theirs.
inline constexpr const char* hindcast_prefix = "hindcast_";

/// Those that set the forecast against the normal: the anomaly and the normal, and where the forecast has them the
/// share of normal, the SPI and the heatwave's threshold and category.
std::vector<ForecastField> fields_against_normal(const Forecast& forecast, const std::string& units);

/// All but the members, one for each column of a table or layer of a raster. The first is the mean, and has no name.
std::vector<ForecastField> all_fields(const Forecast& forecast, const Variable& variable, bool terciles);

}  // namespace eofcast::io
