#pragma once

#include <optional>

#include "io/netcdf/array_file.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// Decodes a time variable of any axes, with its bounds if it has any. A missing time is `Times::unknown`.
/// `calendar` overrides the variable's own. Throws `DataError` for units or a calendar that cannot be read.
Times read_times(const ArrayFile& file, int variable, std::optional<Calendar> calendar = {});

/// The two edges of each of a coordinate's `numbers`; none if the file does not give them.
std::vector<double> bound_numbers(const ArrayFile& file, int variable, const std::vector<double>& numbers);

/// For a file of one step with no time variable: what its global attributes say, if anything.
Times time_from_attributes(const ArrayFile& file);

}  // namespace eofcast::io
