#pragma once

#include "learn/network_trainer.hpp"

namespace eofcast {

/// A mean squared error is clearly better than another below this share of it.
inline constexpr double clearly_better = 0.8;

/// Training that goes on for as long as it pays. Each spell is some four times as long as the one before, starts from
/// its weights, and is judged by rollouts from rows that it has not seen.
class GrowingTraining {
 public:
  /// Refers to the trainer and the options. `options.epochs` is the most that the spells may take together.
  GrowingTraining(const NetworkTrainer& trainer, const ModelSettings& settings, const nn::TrainOptions& options);

  /// On the rows held back; infinite if there are none, or if the network runs away.
  double error_of(const Trainee& trainee) const;
  /// Trains for a share of the epochs, and returns the error then.
  double run(Trainee& trainee, double share, bool shifted = true) const;
  /// Follows the first spell with the others, and ends on all rows.
  void carry_on(Trainee& trainee) const;

  /// Shares of the epochs: for a hint of whether there is anything to learn, and for the first spell.
  static constexpr double glance = 0.005, first_spell = 0.06;

 private:
  Spell spell(double share, bool shifted) const;
  bool shifts_mislead(const Trainee& trainee) const;

  const NetworkTrainer& trainer_;
  const nn::TrainOptions& options_;
  size_t rollout_;
  WatchedRows rows_;
};

}  // namespace eofcast
