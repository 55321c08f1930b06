#include "learn/pretrained/pretrained_model.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "learn/pretrained/bridge.hpp"

namespace eofcast::pretrained {
namespace {

/// How many independent series the outcomes of one lead amount to. Sites share much, as the places of a field do.
double series_in(const Pretraining& pretraining, const Track& track) {
  if (pretraining.dynamics.layout.by_site) return std::sqrt(static_cast<double>(track.sites()));
  double fourth_powers = 0;
  for (const float deviation : pretraining.modes[0].deviation) fourth_powers += std::pow(deviation, 4);
  return 1 / fourth_powers;
}

struct PretrainedModel final : Model {
  std::shared_ptr<const Pretraining> origin;
  Bridge bridge;
  Adapted adapted;

  void adapt_to(const Dynamics& start, const TrainingSet& training, bool normal_is_past) {
    const Track track = bridge.track(start.layout, training, normal_is_past);
    adapted = adapt(start, track,
                    {origin->held_out, series_in(*origin, track), origin->training, training.random.fork("adaptation")},
                    training.monitor);
  }

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    return bridge.forecast(adapted.dynamics, frame, history);
  }

  size_t lookback() const override { return std::max<size_t>(adapted.dynamics.layout.window, 1); }
  std::string description() const override { return origin->description() + ", and adapted to the record"; }
  std::shared_ptr<const Pretraining> pretraining() const override { return origin; }

  // The held-out runs vouch for it as far as they gained from the other runs, and as far as the record agrees.
  double vouched_weight(size_t lead) const override {
    constexpr double convincing_gain = 0.02, convincing_share = 0.5;
    return std::clamp(origin->gain(lead) / convincing_gain, 0.0, 1.0) *
           std::min(adapted.kept[lead] / convincing_share, 1.0);
  }

  bool trains_on() const override { return true; }

  ModelPointer trained_on(const TrainingSet& training) const override {
    auto model = std::make_shared<PretrainedModel>(*this);
    model->adapt_to(adapted.dynamics, training, true);
    return model;
  }

  Archive save() const override {
    Archive archive;
    archive.put_child("pretraining", origin->save());
    archive.put_child("bridge", bridge.save());
    archive.put_child("dynamics", adapted.dynamics.save());
    archive.put("kept", adapted.kept);
    return archive;
  }
};

}  // namespace

ModelPointer fit_pretrained_model(const Learner& learner, const TrainingSet& training) {
  auto model = std::make_shared<PretrainedModel>();
  model->origin = learner.pretraining;
  model->bridge = Bridge::fit(*model->origin, training, learner.settings.remainder);
  model->adapt_to(model->origin->dynamics, training, false);
  return model;
}

ModelPointer load_pretrained_model(const Archive& archive) {
  auto model = std::make_shared<PretrainedModel>();
  model->origin = std::make_shared<Pretraining>(Pretraining::load(archive.child("pretraining")));
  model->bridge = Bridge::load(archive.child("bridge"));
  model->adapted = {Dynamics::load(archive.child("dynamics")), archive.get<std::vector<double>>("kept")};
  return model;
}

}  // namespace eofcast::pretrained
