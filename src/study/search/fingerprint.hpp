#pragma once

#include <string>

#include "data/task.hpp"
#include "study/settings.hpp"

namespace eofcast::search {

/// Sixteen hexadecimal digits that change with anything that could change a trial's result: the program's version,
/// the seed, the leads, the transforms, the model, the folds and the training data. What only decides which trials
/// are run, such as the population, is left out, so that a longer search can build on a shorter one.
std::string fingerprint(const Task& task, const Settings& settings);

}  // namespace eofcast::search
