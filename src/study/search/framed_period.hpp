#pragma once

#include "learn/framing.hpp"
#include "learn/portfolio.hpp"
#include "nn/network.hpp"
#include "study/settings.hpp"

namespace eofcast::search {

/// What the trials on the first rows of a record share: the transforms, and the framing of the recipe's own model.
class FramedPeriod {
 public:
  /// Refers to the task and the settings.
  FramedPeriod(const Task& task, const Settings& settings, size_t rows, Monitor& monitor);

  size_t rows() const { return rows_; }
  const Frame& frame() const { return frame_; }
  const Framing& framing() const { return framing_; }
  ExampleShape shape() const { return framing_.design().shape(frame_); }
  /// Its random stream is the same for every trial, so that two genomes differ by less luck.
  TrainingSet training(Monitor& monitor) const;
  /// What the study would fit for these settings.
  Learner learner(const ModelSettings& model) const;

  /// With another window or mode count than the recipe's, it is near enough to count work by.
  nn::Architecture architecture(const ModelSettings& model) const;
  /// Of some optimiser steps.
  double work(const ModelSettings& model, double steps) const;
  /// The optimiser steps in one epoch over the cases at some number of rows.
  double steps_per_epoch(const ModelSettings& model, size_t rows) const;
  /// See `Judge::speed`.
  double speed(ModelSettings model) const;

 private:
  Framing fit_framing(Monitor& monitor) const;

  const Task& task_;
  const Settings& settings_;
  size_t rows_;
  TaskShape task_shape_;
  Frame frame_;
  Framing framing_;
};

}  // namespace eofcast::search
