#pragma once

#include <fstream>
#include <string>

#include "io/output/forecast_writer.hpp"

namespace eofcast::io {

/// Writes forecasts as CSV as they come, with a row for each issue, lead and location.
class ForecastTable {
 public:
  /// Refers to the layout. Locations that have names go under `heading`.
  ForecastTable(Destination destination, const ForecastLayout& layout, std::string heading = "station");

  /// `space` is what the forecast's columns are: the layout's own, or some areas. The first decides the file's columns.
  void add(const Forecast& forecast, const Space& space);
  void close();

 private:
  Destination destination_;
  const ForecastLayout& layout_;
  std::string heading_;
  std::ofstream file_;
  /// Those of the fields.
  std::vector<std::string> names_;
};

}  // namespace eofcast::io
