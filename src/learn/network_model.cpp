#include "learn/network_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "learn/modal_shifts.hpp"
#include "learn/network_dynamics.hpp"

namespace eofcast {
namespace {

/// A model on its way to being fitted.
class NetworkFit {
 public:
  NetworkFit(Learner learner, const TrainingSet& training, Framing framing)
      : learner_(std::move(learner)),
        settings_(learner_.settings),
        training_(training),
        model_(std::make_shared<NetworkModel>(std::move(framing))),
        trainer_(model_->framing, training),
        options_(train_options_of(settings_)) {
    model_->options = options_;
    if (settings_.strategy == "recursive") model_->rollout = settings_.rollout.value_or(1);
    if (varies() && settings_.after_regression.value_or(false)) model_->regression = trainer_.fit_regression();
  }

  std::shared_ptr<const NetworkModel> as_set() {
    show_progress();
    if (!varies()) return model_;
    return with_members([&](size_t member) {
      // A network that predicts a change starts from "no change", which early stopping can then fall back on.
      Trainee trainee = start(member, settings_.predict_change.value());
      trainer_.train(trainee, settings_, options_);
      return trainee;
    });
  }

  /// Mean squared errors of the coefficients, on the rows held back.
  struct Tryout {
    double linear = HUGE_VAL, network = HUGE_VAL;
  };

  /// Gives the first member some training, beside a regression on the same window.
  Tryout try_out(double share) {
    const GrowingTraining growing(trainer_, settings_, options_);
    const double unit = std::pow(model_->framing.target_scaler().scale(0), 2);
    Trainee& trainee = first_.emplace(start(0, true));
    if (model_->regression.empty()) trainer_.fit_regression();
    const double linear = growing.error_of(trainee);
    if (model_->regression.empty()) trainer_.forget_regression();
    return {unit * linear, unit * growing.run(trainee, share)};
  }

  /// Follows `try_out`.
  std::shared_ptr<const NetworkModel> while_it_pays() {
    const GrowingTraining growing(trainer_, settings_, options_);
    show_progress();
    return with_members([&](size_t member) {
      Trainee trainee = member == 0 ? first_.value() : start(member, true);
      if (member > 0) growing.run(trainee, GrowingTraining::first_spell);
      growing.carry_on(trainee);
      return trainee;
    });
  }

 private:
  bool varies() const { return trainer_.shape().output_size() > 0; }

  void show_progress() {
    // The later spells add up to a quarter to the epochs.
    const double share = 1 / (1.25 * static_cast<double>(options_.epochs + 1) * settings_.members.value());
    if (learner_.on_progress) options_.after_epoch = [this, share] { learner_.on_progress(share); };
  }

  Trainee start(size_t member, bool silent) const {
    const Random random = training_.random.fork(learner_.name).fork(member);
    return {nn::Network::initial(architecture_of(settings_, trainer_.shape()), random.fork("weights"), silent), random};
  }

  std::shared_ptr<const NetworkModel> with_members(const std::function<Trainee(size_t)>& train) {
    model_->members.resize(settings_.members.value());
    model_->logs.resize(model_->members.size());
    parallel_for(model_->members.size(), [&](size_t member) {
      Trainee trainee = train(member);
      model_->members[member] = std::move(trainee.network);
      model_->logs[member] = std::move(trainee.log);
    });
    return model_;
  }

  Learner learner_;
  const ModelSettings& settings_;
  const TrainingSet& training_;
  std::shared_ptr<NetworkModel> model_;
  NetworkTrainer trainer_;
  nn::TrainOptions options_;
  std::optional<Trainee> first_;
};

/// Null unless one of the learner's recursive networks soon does clearly better than any regression.
ModelPointer fit_dynamics(const Learner& learner, const TrainingSet& training, const ModalBasis& basis) {
  const bool periodic = !periodic_axes(training).empty();
  const auto prepare = [&](const ModelSettings& settings) {
    Learner candidate = learner;
    candidate.settings = settings;
    candidate.settings.periodic = settings.periodic.value_or(periodic);
    return std::make_unique<NetworkFit>(candidate, training, Framing::fit(candidate, training, &basis));
  };
  // Observed records seldom have such laws, and should not wait to hear so. On them, a glance gains nothing.
  if (constexpr double promising = 0.92; training.task.target.series.time.dated()) {
    const NetworkFit::Tryout errors = prepare(learner.dynamics.back())->try_out(GrowingTraining::glance);
    if (!(errors.network < promising * errors.linear)) return nullptr;
  }
  // A longer window must be clearly better, since a shorter one has more to gain from further training.
  std::unique_ptr<NetworkFit> best;
  NetworkFit::Tryout least;
  for (const ModelSettings& settings : learner.dynamics) {
    std::unique_ptr<NetworkFit> fit = prepare(settings);
    const NetworkFit::Tryout errors = fit->try_out(GrowingTraining::first_spell);
    least.linear = std::min(least.linear, errors.linear);
    if (!(errors.network < clearly_better * least.network)) continue;
    least.network = errors.network;
    best = std::move(fit);
  }
  return least.network < clearly_better * least.linear ? best->while_it_pays() : nullptr;
}

}  // namespace

Matrix<float> NetworkModel::forecast(const Frame& frame, const History& history) const {
  return framing.forecast(frame, history, [&](size_t /*first_site*/, View<float> inputs, View<float> outputs) {
    for (size_t i = 0; i < inputs.rows(); ++i) {
      std::ranges::fill(outputs.row(i), 0);
      if (!regression.empty()) add_prediction(regression, inputs.row(i), 1, outputs.row(i));
    }
    Matrix<float> one(outputs.rows(), outputs.columns());
    for (const nn::Network& member : members) {
      member.predict(inputs, one);
      for (size_t i = 0; i < one.rows(); ++i)
        add_scaled(outputs.row(i), 1 / static_cast<float>(members.size()), one.row(i));
    }
  });
}

std::string NetworkModel::description() const {
  if (members.empty()) return "no network, as the data do not vary";
  constexpr std::array names{"LSTM", "RNN", "TCN", "MLP"};
  const nn::Architecture& architecture = members.front().architecture;
  return fmt::format("{} of {} in {}{}", counted(members.size(), names[static_cast<size_t>(architecture.kind)]),
                     counted(architecture.parameter_count(), "parameter"), framing.design().description(),
                     regression.empty() ? "" : ", on top of a linear regression");
}

ModelPointer NetworkModel::trained_on(const TrainingSet& training) const {
  auto model = std::make_shared<NetworkModel>(*this);
  const NetworkTrainer trainer(framing, training, regression);
  const Spell spell = rollout > 1 ? rollout_spell(options, rollout) : Spell{.options = options};
  // It trains on for as long as the latest steps gain, which after a change of regime is long, and otherwise not at
  // all.
  constexpr size_t least_patience = 5;
  Spell tuning{"fine-tuning", spell.options, spell.rollout};
  tuning.options.patience = std::max(options.patience, least_patience);
  const WatchedRows watched = trainer.hold_back({}, rollout);
  const size_t epochs = std::clamp<size_t>(options.epochs / 20, 2, 20);
  model->logs.resize(members.size());
  parallel_for(members.size(), [&](size_t i) {
    Trainee trainee{members[i], training.random.fork("update").fork(i)};
    if (!watched.late.empty()) trainer.run(trainee, tuning, watched, trainee.random);
    trainer.settle(trainee, spell, epochs);
    model->logs[i] = std::move(trainee.log);
    // A short spell can shake a finely trained network more than it teaches it.
    const auto loss = [&](const nn::Network& network) { return trainer.loss(network, trainer.rows(), rollout); };
    if (rollout == 1 || loss(trainee.network) < loss(members[i])) model->members[i] = std::move(trainee.network);
  });
  return model;
}

Archive NetworkModel::save() const {
  Archive archive;
  archive.put_child("framing", framing.save());
  archive.put_child("training", save_train_options(options));
  if (rollout > 1) archive.put_count("rollout", rollout);
  archive.put("regression", regression);
  put_list(archive, "members", members, &nn::Network::save);
  return archive;
}

ModelPointer fit_network_model(const Learner& learner, const TrainingSet& training) {
  Framing framing = Framing::fit(learner, training);
  if (const ModalBasis* basis = framing.design().basis(); !learner.dynamics.empty() && basis->size() > 0)
    if (ModelPointer model = fit_dynamics(learner, training, *basis)) return model;
  return fit_framed_network(learner, training, std::move(framing));
}

std::shared_ptr<const NetworkModel> fit_framed_network(const Learner& learner, const TrainingSet& training,
                                                       Framing framing) {
  return NetworkFit(learner, training, std::move(framing)).as_set();
}

ModelPointer load_network_model(const Archive& archive) {
  auto model = std::make_shared<NetworkModel>(Framing::load(archive.child("framing")));
  model->options = load_train_options(archive.child("training"));
  if (archive.has("rollout")) model->rollout = archive.count("rollout");
  require_intact(model->rollout == 1 || model->basis() != nullptr);
  model->regression = archive.get<Weights>("regression");
  model->members = load_list(archive, "members", nn::Network::load);
  return model;
}

}  // namespace eofcast
