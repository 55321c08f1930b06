#pragma once

#include <functional>

#include "learn/training_set.hpp"

namespace eofcast {

/// For each column of a time x column matrix, the share of today's departure from a trailing mean over `span` rows
/// (or from zero, with a span of 0) that is left at each lead. Writes lead x column, within [-1, 1]. Where `observed`
/// is given, its missing values mark steps that are neither predicted nor predicted from.
void fit_damping(const TimeAxis& time, View<const float> values, size_t span, View<float> slopes,
                 View<const float> observed = {});

/// The same for every place, as lead x place. `explain` may first take out of each block what a model accounts for.
Matrix<float> fit_damping(const TrainingSet& training, size_t span,
                          const std::function<void(size_t first, View<float> block)>& explain = {});

}  // namespace eofcast
