#pragma once

#include "study/schedule.hpp"
#include "transform/normals.hpp"

namespace eofcast {

/// Whether the forecast is to have the chances of marine heatwaves, as far as its record is long enough.
bool wants_heatwaves(const Task& record, const ForecastSettings& settings);

/// Throws `UsageError` or `DataError` if the record cannot give the normal or a product that `[forecast]` asks for.
/// An onset gains the threshold whose chance is that of none.
void complete_products(const Task& record, ForecastSettings& settings);

/// The normals of one fit, and of its index boxes. `climate` is the frame's, from the rows of `training`.
Normals fit_normals(const Task& record, const Split& fit, const Past& training, const Climate& climate,
                    const Settings& settings);

/// The means over a record's index boxes, for some of its rows, as a record of stations.
Series box_record(const Task& record, RowRange rows);

}  // namespace eofcast
