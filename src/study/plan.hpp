#pragma once

#include <memory>

#include "learn/kinds.hpp"
#include "study/settings.hpp"

namespace eofcast {

/// A task as the pipeline takes it: itself, or its seasons. The first refers to the task.
std::shared_ptr<const Task> record_of(const Task& task, const Settings& settings);

/// Takes a record, and settings whose leads and test period are filled in.
TaskShape shape_of(const Task& record, const Settings& settings);

}  // namespace eofcast
