#pragma once

#include <vector>

#include "learn/model_settings.hpp"
#include "learn/pretrained/dynamics.hpp"

namespace eofcast::pretrained {

/// Dynamics learnt from examples that come in folds, such as the runs of different climate models.
struct CrossTrained {
  /// From all the folds. Its networks are those of the parts.
  Dynamics whole;
  /// For each of the first folds, dynamics that never saw it.
  std::vector<Dynamics> without;
};

/// The folds choose the regression's penalty. Each network leaves out one of them, and stops early by it.
CrossTrained cross_train(const InputLayout& layout, const std::vector<std::vector<Example>>& folds,
                         const ModelSettings& settings, Random random, Monitor& monitor);

/// What `cross_train` advances the monitor by.
inline double training_work(const ModelSettings& settings) { return 1 + settings.members.value_or(0); }

}  // namespace eofcast::pretrained
