#pragma once

#include <span>

#include "study/distribution.hpp"
#include "study/settings.hpp"
#include "transform/normals.hpp"

/// What is read off a forecast distribution, against the normal. It serves places and index boxes alike.
namespace eofcast {

/// One issue for some places. Matrices are lead x place.
struct Prospect {
  const Distribution& distribution;
  const Normals& normals;
  /// The record up to the issue, which is at the end of `row`.
  const Series& record;
  size_t row;
  /// The usual size of an error, with no regard to the state or the time of year.
  const Matrix<float>& usual_error;
  /// The standard deviation of the training climate at that time of year.
  Matrix<float> climate_scale;
  /// The share of the climate's variance that the forecast leaves.
  Matrix<float> unexplained;
  /// The kind `climatology` gives the climatological chances, as the reference does, whichever years are normal.
  bool is_climatology = false;

  /// 1, 2 and so on, for each lead.
  std::vector<size_t> steps() const;
  /// From places to the record's locations.
  Matrix<float> located(Matrix<float> values) const;
};

/// The mean and its central 80% interval.
Estimate estimate_of(const Distribution& distribution);

/// The mean, interval, references, quantiles and chances, on the record's locations.
Forecast forecast_of(const Prospect& prospect, const ForecastSettings& wanted);

/// Adds those of the exceedance curves, the SPI and the heatwaves that the normals are ready for.
void add_products(const Prospect& prospect, Forecast& forecast);

}  // namespace eofcast
