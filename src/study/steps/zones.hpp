#pragma once

#include <vector>

#include "transform/frame.hpp"

namespace eofcast {

/// Overlapping parts of the domain, each of which gets blend weights of its own. A place's shares of the zones add
/// up to 1 and change smoothly across a grid, so that the blend shows no seams. Each station is a zone.
struct Zones {
  struct Share {
    size_t zone = 0;
    float share = 0;
  };

  size_t count = 0;
  /// For each place.
  std::vector<std::vector<Share>> shares;

  static Zones of(const Frame& frame);
};

/// For each place: 1 within an index box, falling to 0 over a few cells around it.
std::vector<float> taper_around(const Frame& frame, const Region& box);

}  // namespace eofcast
