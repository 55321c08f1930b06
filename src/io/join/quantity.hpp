#pragma once

#include <string>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// Settles what the parts' labels leave open, by the size of their first values: whether kelvins are temperatures or
/// differences, and whether ECMWF's monthly rain is still per day. Returns for each part the least value that can be
/// real. `units_stated` tells that the user has vouched for the units. The parts are in order of time.
std::vector<float> settle_quantity(std::vector<Part>& parts, bool units_stated, std::vector<std::string>& notes);

}  // namespace eofcast::io
