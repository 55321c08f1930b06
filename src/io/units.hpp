#pragma once

#include <optional>
#include <span>
#include <string>

namespace eofcast::io {

struct Conversion {
  double scale = 1, offset = 0;
  void apply(std::span<float> values) const;
};

/// Nothing unless the units are spelt alike, or UDUNITS-2 knows a linear conversion between them.
std::optional<Conversion> find_conversion(const std::string& from, const std::string& to);

}  // namespace eofcast::io
