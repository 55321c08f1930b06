#pragma once

#include "io/netcdf/structure.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// The places of a variable: a regular, curvilinear or projected grid, or stations.
Layout read_layout(const Structure& structure, const NetcdfVariable& variable, const AxisRoles& axes);

/// A dimension's coordinate, or its indices if it has none.
Axis read_axis(const Structure& structure, int dimension);

}  // namespace eofcast::io
