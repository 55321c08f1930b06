#pragma once

#include <optional>

#include "io/netcdf/structure.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// For a variable with a start and a lead: what each pair of them is for, start by start. That is what the file's own
/// valid times say or, failing those, what `valid_moment` does.
Times forecast_times(const ArrayFile& file, const NetcdfVariable& variable, const AxisRoles& axes,
                     std::optional<Calendar> calendar);

/// The record that they make along `axes.time_dimension`, at one index of the other of the two axes.
Times along_time(const Times& pairs, const ArrayFile& file, const AxisRoles& axes, size_t other_index);

}  // namespace eofcast::io
