#pragma once

#include <optional>

#include "io/netcdf_file.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// Decodes a time variable of any shape, with its bounds if it has any. A missing time is `Times::unknown`.
/// `calendar` overrides the variable's own. Throws `DataError` for units or a calendar that cannot be read.
Times read_times(const NetcdfFile& file, int variable, std::optional<Calendar> calendar = {});

/// For a file of one step with no time variable: what its global attributes say, if anything.
Times time_from_attributes(const NetcdfFile& file);

}  // namespace eofcast::io
