#pragma once

#include <optional>

#include "io/netcdf/structure.hpp"
#include "io/part.hpp"
#include "io/time/lead.hpp"

namespace eofcast::io {

std::vector<LeadTime> read_leads(const ArrayFile& file, const NetcdfVariable& axis);

/// For a variable with a start and a lead: what each pair of them is for, start by start. That is what the file's own
/// valid times say or, failing those, what `valid_moment` does.
Times forecast_times(const ArrayFile& file, const NetcdfVariable& variable, const AxisRoles& axes,
                     const std::vector<LeadTime>& leads, std::optional<Calendar> calendar);

/// Makes a record of a part whose times are such pairs. With many starts and many leads, the leads are levels, and the
/// times those of the one at `lead`. But if that is `none` and no two pairs are for one time, as with ERA5's twelve
/// hours from each of two starts a day, all the pairs are steps.
void make_record(Part& part, const ArrayFile& file, const AxisRoles& axes, size_t lead);

}  // namespace eofcast::io
