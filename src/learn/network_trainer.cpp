#include "learn/network_trainer.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace eofcast {
namespace {

/// Early stopping compares one network with itself on the same examples, so this many tell which is the better.
constexpr size_t watched_examples = 6000;
/// Training that follows on other training has this share of its learning rate.
constexpr double gentle_rate = 0.25;
/// For each epoch on single steps: the work that is then spent on rollouts, and on settling.
constexpr double rollout_work = 0.5;
constexpr size_t epochs_per_settling = 5;

}  // namespace

std::vector<size_t> random_windows(std::vector<size_t> rows, double share, std::uint64_t seed) {
  Random(seed).fork("windows").shuffle(rows);
  rows.resize(static_cast<size_t>(share * static_cast<double>(rows.size())));
  return rows;
}

Spell rollout_spell(const nn::TrainOptions& options, size_t steps) {
  Spell spell{"rollouts", options, steps};
  spell.options.learning_rate *= gentle_rate;
  spell.options.epochs = static_cast<size_t>(std::ceil(rollout_work * static_cast<double>(options.epochs)));
  return spell;
}

double planned_passes(const ModelSettings& settings, size_t examples) {
  const nn::TrainOptions options = train_options_of(settings);
  const size_t steps = settings.strategy == "recursive" ? settings.rollout.value_or(1) : 1;
  const size_t last_epochs = steps > 1 ? rollout_spell(options, steps).options.epochs : options.epochs;
  size_t epochs = options.epochs + (steps > 1 ? last_epochs : 0);
  if (options.patience > 0) epochs += (last_epochs + epochs_per_settling - 1) / epochs_per_settling;
  return static_cast<double>(
      epochs * (options.samples_per_epoch > 0 ? std::min(examples, options.samples_per_epoch) : examples));
}

NetworkTrainer::NetworkTrainer(const Framing& framing, const TrainingSet& training, Weights regression)
    : framing_(framing),
      training_(training),
      shape_(framing.design().shape(training.frame)),
      examples_(framing.examples(training)),
      regression_(std::move(regression)) {}

const Weights& NetworkTrainer::fit_regression() {
  return regression_ = fit_shared_regression(*examples_, shape_, training_.random.fork("regression"));
}

WatchedRows NetworkTrainer::hold_back(std::optional<int> count, size_t rollout) const {
  const std::vector<size_t> all = rows();
  const size_t held = count ? std::min<size_t>(*count, all.size() / 2) : all.size() / 6;
  const size_t gap = std::min(shape_.leads * rollout, all.size() / 6);
  if (held < 2) return {all, {}};
  const size_t* end = all.data() + all.size();
  return {{all.data(), end - held - gap}, {end - held, end}};
}

ExampleSamples NetworkTrainer::samples(std::vector<size_t> rows, ExampleSamples::Options options) const {
  if (!regression_.empty()) options.regression = &regression_;
  return {*examples_, std::move(rows), options};
}

nn::Rollout NetworkTrainer::rollout_of(size_t steps) const {
  if (steps == 1) return {};
  const size_t outputs = shape_.outputs_per_lead, fed = shape_.window * shape_.inputs, newest = fed - shape_.inputs;
  nn::Rollout rollout{steps, {shape_.window, shape_.inputs, std::vector<float>(outputs), Matrix<float>(outputs, fed)}};
  for (size_t output = 0; output < outputs; ++output) {
    const std::span<float> slopes = rollout.feedback.bypass.row(output);
    if (!regression_.empty()) std::ranges::copy(regression_.row(output).first(fed), slopes.begin());
    const float gain = framing_.target_scaler().scale(output) / framing_.input_scaler().scale(newest + output);
    if (!std::isnormal(gain)) continue;
    rollout.feedback.gain[output] = gain;
    slopes[newest + output] += framing_.design().kept_shares()[output] / gain;
  }
  return rollout;
}

size_t NetworkTrainer::run(Trainee& trainee, const Spell& spell, const WatchedRows& rows, Random random) const {
  const ExampleSamples early = samples(rows.early, {.rollout = spell.rollout, .shifted = spell.shifted});
  const ExampleSamples late = samples(rows.late, {.most = watched_examples / spell.rollout, .rollout = spell.rollout});
  nn::TrainOptions options = spell.options;
  options.share_batches = examples_->sites > 1;
  options.rollout = rollout_of(spell.rollout);
  if (options.samples_per_epoch >= early.size()) options.samples_per_epoch = 0;
  // An epoch of rollouts has as many steps in all as any other.
  const size_t length =
      ((options.samples_per_epoch > 0 ? options.samples_per_epoch : early.size()) + spell.rollout - 1) / spell.rollout;
  if (spell.rollout > 1) options.samples_per_epoch = length;
  nn::Trained trained = nn::train(std::move(trainee.network), early, rows.late.empty() ? nullptr : &late, options,
                                  random, training_.monitor);
  // Rollouts that run away leave the network as it was before they did.
  if (trained.diverged && rows.late.empty() && spell.rollout == 1)
    throw Diverged("training diverged at a learning rate of {}; lower model.learning_rate", options.learning_rate);
  trainee.network = std::move(trained.network);
  trainee.log.passes += static_cast<double>(trained.training_loss.size() * length * spell.rollout);
  trainee.log.entries.push_back({spell.name, std::move(trained.training_loss), std::move(trained.validation_loss)});
  return trained.best_epoch;
}

void NetworkTrainer::train(Trainee& trainee, const ModelSettings& settings, const nn::TrainOptions& options) const {
  const size_t steps = framing_.design().kept_shares().empty() ? 1 : settings.rollout.value_or(1);
  WatchedRows watched = options.patience > 0 ? hold_back(settings.validation_steps, steps) : WatchedRows{rows(), {}};
  if (settings.window_share < 1)
    watched.early = random_windows(watched.early, settings.window_share, settings.window_seed);
  Spell spell{"training", options};
  size_t epochs = run(trainee, spell, watched, trainee.random);
  const bool has_learnt = epochs > 0;
  if (steps > 1) {
    spell = rollout_spell(options, steps);
    epochs = std::max<size_t>(run(trainee, spell, watched, trainee.random.fork("rollouts")), has_learnt ? 1 : 0);
  }
  if (!watched.late.empty() && epochs > 0)
    settle(trainee, spell, (epochs + epochs_per_settling - 1) / epochs_per_settling);
}

void NetworkTrainer::settle(Trainee& trainee, Spell spell, size_t epochs) const {
  spell.name = "settling";
  spell.options.learning_rate *= gentle_rate;
  spell.options.anneal = true;
  spell.options.epochs = epochs;
  spell.options.patience = 0;
  run(trainee, spell, {rows(), {}}, trainee.random.fork("settle"));
}

double NetworkTrainer::loss(const nn::Network& network, const std::vector<size_t>& rows, size_t rollout) const {
  return nn::loss(network, samples(rows, {.most = watched_examples / rollout, .rollout = rollout}),
                  rollout_of(rollout));
}

}  // namespace eofcast
