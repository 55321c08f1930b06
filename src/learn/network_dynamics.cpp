#include "learn/network_dynamics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace eofcast {
namespace {

constexpr std::array later_spells{0.19, 0.75};
/// A spell has paid if it leaves less than this share of the mean squared error.
constexpr double worth_more = 0.9;

}  // namespace

GrowingTraining::GrowingTraining(const NetworkTrainer& trainer, const ModelSettings& settings,
                                 const nn::TrainOptions& options)
    : trainer_(trainer),
      options_(options),
      rollout_(settings.rollout.value()),
      rows_(trainer.hold_back(settings.validation_steps, rollout_)) {}

Spell GrowingTraining::spell(double share, bool shifted) const {
  Spell spell{"training", options_, 1, shifted};
  spell.options.epochs = static_cast<size_t>(std::ceil(share * static_cast<double>(options_.epochs)));
  return spell;
}

double GrowingTraining::error_of(const Trainee& trainee) const {
  const double error = trainer_.loss(trainee.network, rows_.late, rollout_);
  return std::isnan(error) ? HUGE_VAL : error;
}

double GrowingTraining::run(Trainee& trainee, double share, bool shifted) const {
  if (!rows_.late.empty())
    trainer_.run(trainee, spell(share, shifted), rows_, trainee.random.fork("spell").fork(trainee.log.entries.size()));
  return error_of(trainee);
}

// Where the laws only seemed to be the same everywhere, a network that knows the rest learns faster without the copies.
bool GrowingTraining::shifts_mislead(const Trainee& trainee) const {
  Trainee with = trainee, without = trainee;
  return run(without, first_spell / 2, false) < clearly_better * run(with, first_spell / 2, true);
}

void GrowingTraining::carry_on(Trainee& trainee) const {
  bool shifted = trainer_.has_shifts();
  double error = error_of(trainee), longest = first_spell;
  for (const double share : later_spells) {
    if (shifted && share == later_spells.back()) shifted = !shifts_mislead(trainee);
    const nn::Network before = trainee.network;
    const double after = run(trainee, share, shifted);
    if (after < error) longest = share;
    if (after >= error) trainee.network = before;
    if (after >= worth_more * error) break;
    error = after;
  }
  const Spell kept = spell(longest, shifted);
  if (rollout_ == 1) return trainer_.settle(trainee, kept, (kept.options.epochs + 3) / 4);
  Spell last = rollout_spell(kept.options, rollout_);
  last.shifted = shifted;
  trainer_.run(trainee, last, {trainer_.rows(), {}}, trainee.random.fork("rollouts"));
}

}  // namespace eofcast
