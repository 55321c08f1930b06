#pragma once

#include <vector>

#include "data/exhibit.hpp"
#include "transform/normals.hpp"

namespace eofcast {

/// The tidal constituents of the first few places; nothing if the record has no tide.
std::vector<Exhibit> tide_exhibits(const Climatology& climatology, const Series& target);

}  // namespace eofcast
