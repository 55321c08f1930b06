#pragma once

#include "learn/network_setup.hpp"
#include "learn/portfolio.hpp"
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
  /// Its random stream is the same for every trial of one repeat, so that two genomes differ by less luck.
  TrainingSet training(Monitor& monitor, size_t repeat = 0) const;
  /// What the study would fit for these settings.
  Learner learner(const ModelSettings& model) const;

  /// With the recipe's own modes, where it asks for as many.
  Framing framing_for(const Learner& learner, const TrainingSet& training) const;

  /// With another framing than the recipe's, these are near enough to count work by.
  ExampleShape shape_for(const ModelSettings& model) const;
  nn::Architecture architecture(const ModelSettings& model) const { return architecture_of(model, shape_for(model)); }
  /// Of training on so many examples.
  double work(const ModelSettings& model, double passes) const;
  /// Of fitting the modes and the regression, where the model needs its own.
  double work_to_frame(const ModelSettings& model) const;
  /// The examples at some number of rows, with their shifted copies.
  size_t examples(const ModelSettings& model, size_t rows) const;
  /// See `Judge::speed`.
  double speed() const;

 private:
  bool has_own_modes(const ModelSettings& model) const;
  Framing fit_framing(Monitor& monitor) const;

  const Task& task_;
  const Settings& settings_;
  size_t rows_;
  TaskShape task_shape_;
  Frame frame_;
  Framing framing_;
};

}  // namespace eofcast::search
