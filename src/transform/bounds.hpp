#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "transform/climate.hpp"

namespace eofcast {

/// The values that each place can take.
struct Bounds {
  /// For each place; infinite where there is none.
  std::vector<float> lower, upper;
  /// How far beyond a bound an observation may lie, as packing leaves a dry day, before it disproves the bound.
  std::vector<float> slack;
  /// Whether the record is of an amount, such as rain or river flow: skewed, and more uncertain the more there is.
  bool is_amount = false;
  /// For each place, the share of its values that were zero.
  std::vector<float> dry_share;

  /// From the variable's CF names and units, where the training values obey them, and from those values: they may
  /// pile up at their least or their greatest, or never be negative. Cells share their bounds. Stations, which may
  /// measure different things, have their own.
  static Bounds fit(const Past& training, const Climate& climate);
  /// The same bounds at every place, which no observation disproves.
  void overrule(float least, float most);

  bool is_amount_at(size_t place) const { return is_amount && lower[place] == 0 && std::isinf(upper[place]); }
  float clamp(size_t place, float value) const { return std::min(std::max(value, lower[place]), upper[place]); }

  Archive save() const;
  static Bounds load(const Archive& archive);
};

}  // namespace eofcast
