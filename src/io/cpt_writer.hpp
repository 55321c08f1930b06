#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/series.hpp"

namespace eofcast::io {

/// The line `cpt:Name`, by station.
using CptNames = std::map<std::string, std::string>;

/// A record as CPT v10 text: a map for each row of a latitude-longitude grid, or else a table of stations, as which
/// the cells of a curvilinear grid count. Each row is labelled by its period, as in "1980-06/09".
std::string cpt_text(const Series& series, const CptNames& names = {});

/// One forecast of the three categories.
struct TercileForecast {
  /// The season forecast.
  Period period;
  /// As `Forecast::terciles`: below, near and above normal, each 1 x location, between 0 and 1.
  std::vector<Matrix<float>> chances;
};

/// Tercile probabilities as CPT v10 text, in percent.
std::string cpt_tercile_text(const Variable& variable, const Space& space, Calendar calendar,
                             const std::vector<TercileForecast>& forecasts, const CptNames& names = {});

}  // namespace eofcast::io
