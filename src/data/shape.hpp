#pragma once

#include <optional>
#include <string>
#include <vector>

namespace eofcast {

struct Position {
  double longitude = 0, latitude = 0;
};

/// A named outline on the globe. If its lines are rings, it holds whatever an odd number of them enclose.
struct Shape {
  std::string name;
  std::vector<std::vector<Position>> lines;
};

/// What a service draws on its maps.
struct Boundaries {
  std::vector<Shape> districts;
  /// In place of the countries' borders that are built in.
  std::optional<std::vector<Shape>> borders;
  /// Whose they are, if they are public data that we know.
  std::string credit;
};

}  // namespace eofcast
