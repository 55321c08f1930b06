#pragma once

#include <vector>

#include "data/space.hpp"

namespace eofcast {

/// For each location of `target`, the location of `source` that holds it, or `Neighbours::none`. Stations go by their
/// names, and cells by their coordinates. Empty if the two share nothing.
std::vector<size_t> nearest_places(const Space& source, const Space& target);

}  // namespace eofcast
