#pragma once

#include "learn/network_setup.hpp"

namespace eofcast {

/// One call of the optimiser.
struct Spell {
  /// What it was for, as training.csv says.
  std::string name;
  nn::TrainOptions options;
  size_t rollout = 1;
  /// Whether it takes the shifted copies of a periodic field too.
  bool shifted = true;
};

/// How one network was trained.
struct TrainingLog {
  struct Entry {
    std::string spell;
    /// For each epoch: mean squared errors of the scaled targets. Without validation there are none of the second.
    std::vector<double> training_loss, validation_loss;
  };

  std::vector<Entry> entries;
  /// The examples that it went through, each step of a rollout counting as one.
  double passes = 0;
};

/// A network in training.
struct Trainee {
  nn::Network network;
  Random random;
  TrainingLog log = {};
};

/// Rows of issue to learn from, and later ones to be judged on. None of those if the record is too short.
struct WatchedRows {
  std::vector<size_t> early, late;
};

/// The first `share` of a shuffle of the rows. It depends on the seed alone.
std::vector<size_t> random_windows(std::vector<size_t> rows, double share, std::uint64_t seed);

/// Trains networks on the examples of one training period. Any number of threads may use it at once.
class NetworkTrainer {
 public:
  /// Refers to the framing and the training period. The networks learn what `regression` leaves, unless it is empty.
  NetworkTrainer(const Framing& framing, const TrainingSet& training, Weights regression = {});

  /// From now on, the networks learn what a regression on the same examples leaves.
  const Weights& fit_regression();
  void forget_regression() { regression_ = {}; }
  const ExampleShape& shape() const { return shape_; }
  bool has_shifts() const { return examples_->shifts > 1; }
  std::vector<size_t> rows() const { return rows_of(*examples_); }
  /// Holds back `count` rows, or else a sixth, and a gap before them that no rollout can cross.
  WatchedRows hold_back(std::optional<int> count, size_t rollout) const;

  /// Returns the epochs behind the weights that it leaves. Throws `Diverged`, unless there are `late` rows.
  size_t run(Trainee& trainee, const Spell& spell, const WatchedRows& rows, Random random) const;
  /// The whole training that the settings ask for: single steps, rollouts, and after early stopping, `settle`.
  void train(Trainee& trainee, const ModelSettings& settings, const nn::TrainOptions& options) const;
  /// Gentle training on every example, which keeps what the network knows.
  void settle(Trainee& trainee, Spell spell, size_t epochs) const;
  /// The mean squared error of rollouts from some rows as they were observed, in scaled units.
  double loss(const nn::Network& network, const std::vector<size_t>& rows, size_t rollout) const;

 private:
  ExampleSamples samples(std::vector<size_t> rows, ExampleSamples::Options options) const;
  nn::Rollout rollout_of(size_t steps) const;

  const Framing& framing_;
  const TrainingSet& training_;
  ExampleShape shape_;
  std::unique_ptr<Examples> examples_;
  Weights regression_;
};

/// The spell on rollouts that follows training on single steps with these options.
Spell rollout_spell(const nn::TrainOptions& options, size_t steps);

/// The examples that training goes through if it does not stop early, given how many there are.
double planned_passes(const ModelSettings& settings, size_t examples);

}  // namespace eofcast
