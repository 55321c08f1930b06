#pragma once

#include "data/forecast.hpp"
#include "transform/percentiles.hpp"

namespace eofcast {

/// The levels at which `Percentiles` are fitted for a step-by-step task: the terciles, then these percentiles.
std::vector<double> percentile_levels(const std::vector<double>& percentiles);

/// From lead x place of a climatology to lead x location of a record, with `missing_value` elsewhere.
Matrix<float> on_locations(Matrix<float> values, const Climatology& climatology, size_t locations);

/// The references for an issue at a row, some numbers of steps ahead.
Reference make_reference(const Series& series, const Climate& climate, const Percentiles& percentiles, size_t row,
                         std::span<const float> last_observed, const std::vector<size_t>& steps);

}  // namespace eofcast
