#pragma once

#include "learn/network_trainer.hpp"

namespace eofcast {

/// The mean of one or more networks, in either space.
struct NetworkModel final : Model {
  explicit NetworkModel(Framing fitted) : framing(std::move(fitted)) {}

  Matrix<float> forecast(const Frame& frame, const History& history) const override;
  size_t lookback() const override { return framing.design().lookback(); }
  const ModalBasis* basis() const override { return framing.design().basis(); }
  std::string description() const override;
  bool trains_on() const override { return true; }
  ModelPointer trained_on(const TrainingSet& training) const override;
  Archive save() const override;

  Framing framing;
  nn::TrainOptions options;
  /// The steps of the rollouts that it was trained on.
  size_t rollout = 1;
  /// What the networks add to; empty for none.
  Weights regression;
  /// None if the data never vary, and so have no modes.
  std::vector<nn::Network> members;
  /// Of each member. They are not stored.
  std::vector<TrainingLog> logs;
};

/// Early stopping watches the latest part of the training period; a short last spell of training on all of it then
/// takes that part in.
ModelPointer fit_network_model(const Learner& learner, const TrainingSet& training);
/// With a framing that is already fitted.
std::shared_ptr<const NetworkModel> fit_framed_network(const Learner& learner, const TrainingSet& training,
                                                       Framing framing);
ModelPointer load_network_model(const Archive& archive);

}  // namespace eofcast
