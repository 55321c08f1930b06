#pragma once

#include "io/netcdf/structure.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// NetCDF made from GRIB, by cfgrib or grib_to_netcdf, has no time bounds. This gives a part what the attributes that
/// were copied from GRIB say of its periods and accumulations.
void heed_grib_attributes(const Structure& structure, const NetcdfVariable& variable, const AxisRoles& axes,
                          Part& part);

/// For each step of a part, whether ERA5's `expver` marks it as preliminary; empty if it is not given by step.
std::vector<bool> preliminary_steps(const Structure& structure, const AxisRoles& axes);

/// For each index of the dimension `expver`, likewise.
std::vector<bool> preliminary_versions(const Structure& structure, const AxisRoles& axes);

}  // namespace eofcast::io
