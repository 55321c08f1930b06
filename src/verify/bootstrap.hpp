#pragma once

#include <optional>
#include <span>

#include "core/random.hpp"

namespace eofcast::verify {

/// The squared errors of one issue, summed over its places.
struct Losses {
  double forecast = 0, reference = 0;
};

struct SkillInterval {
  double lower = 0, upper = 0;
};

/// A 95% interval on 1 - sum(forecast) / sum(reference), from circular blocks of consecutive issues. `overlap` is how
/// many issues in a row share an error. There is none if the issues are too few or the reference has no error.
std::optional<SkillInterval> bootstrap_skill(std::span<const Losses> issues, size_t overlap, Random random);

}  // namespace eofcast::verify
