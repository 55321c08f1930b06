#pragma once

#include <memory>
#include <string>
#include <vector>

#include "learn/kinds.hpp"
#include "learn/pretrained/adaptation.hpp"
#include "learn/pretrained/shared_modes.hpp"

namespace eofcast::pretrained {

/// All that is learnt from simulations. It has seen no observed value, so every fit of a study may start from it, and
/// so may the study of another record.
struct Pretraining {
  /// The target, then the predictors.
  std::vector<SharedModes> modes;
  Dynamics dynamics;
  /// The kind of model, as a recipe names it.
  std::string kind;
  bool cycle = true;
  nn::TrainOptions training;
  /// "103 runs of 40 models, 16995 years in all", and what was held out: "models", "runs" or "runs' length".
  std::string origin, held_out_name;
  /// Of stretches of the held-out runs as long as the observed training period.
  AdaptationErrors held_out;
  /// For each lead, their squared errors with no forecast, with the regression, and with the networks too.
  std::vector<double> variance, regression_error, network_error;

  struct Options {
    const ModelSettings& settings;
    const TransformSettings& transform;
    const TaskShape& task;
    Random random;
  };
  /// Trains on the runs, or takes up what a stored model has learnt. Throws `DataError` if that cannot serve the task.
  static std::shared_ptr<const Pretraining> of(const Simulations& simulations, const Options& options,
                                               Monitor& monitor);

  /// The share by which the held-out runs were forecast better with the other runs than from their own records alone.
  double gain(size_t lead) const;
  std::string description() const;

  Archive save() const;
  static Pretraining load(const Archive& archive);
};

}  // namespace eofcast::pretrained
