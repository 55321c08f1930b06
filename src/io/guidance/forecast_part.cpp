#include "io/guidance/forecast_part.hpp"

#include "io/join/plan.hpp"

namespace eofcast::io {

size_t chosen_level(const Part& part, const Axis& levels, std::optional<double> level) {
  std::vector<Part> parts{{.path = part.path, .variable = part.variable, .levels = levels}};
  keep_level(parts, level);
  return level_index(parts.front(), level);
}

}  // namespace eofcast::io
