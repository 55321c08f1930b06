#pragma once

#include "study/products.hpp"

namespace eofcast {

/// The most days before an issue that `heatwaves_of` reports on.
inline constexpr size_t heatwave_past_days = 365;

/// The chance that each day is part of a marine heatwave: five days or more above the threshold, with breaks of up to
/// two days between such spells. The normals must be ready for it.
Heatwaves heatwaves_of(const Prospect& prospect);

}  // namespace eofcast
