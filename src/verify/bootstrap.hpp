#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace eofcast::verify {

/// The squared errors of one issue, summed over its places.
struct Losses {
  double forecast = 0, reference = 0;
};

struct SkillInterval {
  double lower = 0, upper = 0;
};

/// A 95% interval on 1 - sum(forecast) / sum(reference), from resampling blocks of consecutive issues.
/// `overlap` is how many issues in a row share an error. There is none if the issues are too few or the reference has
/// no error.
std::optional<SkillInterval> skill_interval(std::span<const Losses> issues, std::size_t overlap);

}  // namespace eofcast::verify
