#pragma once

#include <vector>

#include "data/space.hpp"

namespace eofcast {

struct Thinned {
  Space space;
  /// Where each of its locations is in the original.
  std::vector<size_t> locations;
};

/// At most `most` locations, and at least one: every few rows and columns of a grid, as a grid of its own; those of
/// two axes of points; or every few stations. A space that is small enough stays whole.
Thinned thin(const Space& space, size_t most);

}  // namespace eofcast
