#pragma once

#include <vector>

#include "learn/portfolio.hpp"
#include "study/study.hpp"

/// The choices that a step-by-step study makes before it fits anything.
namespace eofcast::steps {

Settings complete(Settings settings, const Task& task);

/// Takes settings whose leads are filled in.
TaskShape shape_of(const Task& task, const Settings& settings);

/// The sizes of the ever longer training periods within the first `rows`, the forecasts after each of which are
/// out of sample. A blend needs more of them than a single model does.
std::vector<size_t> inner_cuts(const Series& series, size_t rows, bool blending);

}  // namespace eofcast::steps
