#pragma once

#include <string>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// Gives bounds to the steps whose stamps end them, and turns running totals into the amounts of each step. Both need
/// the record's step, which a file of one time does not show. The parts are in order of time.
void settle_accumulations(std::vector<Part>& parts, std::vector<std::string>& notes);

}  // namespace eofcast::io
