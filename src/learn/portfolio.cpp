#include "learn/portfolio.hpp"

#include <algorithm>

#include "learn/defaults.hpp"
#include "learn/pretrained/pretraining_settings.hpp"

namespace eofcast {
namespace {

/// In mode space a step is one example, so a linear model needs this many steps, and a network twice that.
constexpr size_t steps_for_modes = 120;
/// The examples below which a network in cell space only learns noise.
constexpr size_t examples_for_network = 2000;
/// A network that only mends a regression on a field has learnt what it can from this many examples an epoch.
constexpr int mending_epoch = 30'000;
/// On a field the modal network gets so little weight that averaging more members gains nothing.
constexpr int members_on_field = 1;

class PortfolioBuilder {
 public:
  PortfolioBuilder(const ModelSettings& settings, const SeasonalSettings& seasonal, const TaskShape& task)
      : settings_(settings),
        seasonal_(seasonal),
        task_(task.simulated(false)),
        has_simulations_(task.has_simulations) {}

  /// What the recipe does set, such as the window or the epochs, holds for every part that has it.
  Learner& add(const std::string& name, const std::string& kind, const std::string& space = "") {
    ModelSettings part = settings_;
    part.kind = kind;
    if (!space.empty()) part.space = space;
    if (space == "cells") part.strategy = "direct";
    return learners.emplace_back(
        Learner{name, find_kind(kind, task_.seasonal), complete_model(part, task_), seasonal_});
  }

  /// The priors were chosen on other seasons and regions than the benchmarks', and on noise.
  void add_for_seasons() {
    using Priors = std::vector<std::pair<std::string, double>>;
    const Priors alone{{"trend", 0.8}}, driven{{"kernel", 0.45}, {"ridge", 0.15}, {"pcr", 0.05}, {"cca", 0.1},
                                               {"trend", 0.25},  {"stepwise", 0}, {"ga-mlp", 0}};
    for (const auto& [kind, prior] : task_.has_predictors ? driven : alone) add(kind, kind).prior = prior;
    add("damped persistence", "damped-persistence").prior = 0;
    if (has_simulations_) add_pretrained("mlp");
  }

  void add_for_steps() {
    add_references();
    // A large array has no neighbours for cell space to work with, and its modes are clear even in a short record.
    const bool is_array = !task_.snapshot.empty() && task_.places > Frame::few_places;
    const std::string space = settings_.space.empty() && is_array ? "modes" : settings_.space;
    const bool cells = space != "modes", is_short = task_.training_rows < steps_for_modes;
    const bool modes = space == "modes" || (space.empty() && !is_short);
    if (modes) add_linear_in_modes();
    if (cells) add("local regression", "ridge", "cells");
    if (modes && task_.training_rows >= 2 * steps_for_modes) {
      Learner& network = add("modal network", "lstm", "modes");
      network.settings.after_regression = settings_.after_regression.value_or(true);
      network.dynamics = dynamics_networks(settings_, task_);
      if (task_.places > Frame::few_places && !settings_.members) network.settings.members = members_on_field;
    }
    if (cells && task_.training_rows * task_.places >= examples_for_network) {
      // In a short record, a network finds nothing in what the regression leaves. One that starts from nothing at
      // least errs in other ways.
      Learner& network = add("local network", is_short ? "lstm" : "mlp", "cells");
      network.settings.after_regression = settings_.after_regression.value_or(!is_short);
      if (!is_short && !settings_.epoch_cases) network.settings.epoch_cases = mending_epoch;
    }
    if (has_simulations_) add_pretrained("mlp");
    if (task_.cycle_drifts) {
      add("drift of the cycle", "drift").drift = Drift::cycle_ahead;
      add("drift of the cycle at issue", "drift").drift = Drift::cycle_now;
    }
    if (task_.level_drifts) add("local drift", "drift").drift = Drift::local_level;
    if (task_.level_drifts && task_.grid) add("shared drift", "drift").drift = Drift::shared_level;
  }

  /// Simulations may mislead, or lack a predictor or a part of the domain. So a kind that is asked for by name also
  /// learns from the record alone, and the two are weighed.
  void add_with_and_without_simulations() {
    if (!task_.seasonal) add_references();
    Learner& alone = add("trained on the record alone", settings_.kind);
    if (task_.seasonal) alone.prior = 1;
    add_pretrained(settings_.kind);
  }

  std::vector<Learner> learners;

 private:
  void add_references() {
    add("persistence", "persistence");
    add("damped persistence", "damped-persistence");
  }

  /// Its settings name the kind that is trained on the simulations.
  void add_pretrained(const std::string& kind) {
    ModelSettings part = settings_;
    part.kind = kind;
    pretrained::complete_pretraining(part, *find_kind(kind, task_.seasonal), task_);
    learners.push_back({"trained on simulations", find_kind("pretrained", task_.seasonal), part, seasonal_});
    if (task_.seasonal) learners.back().prior = 0;
  }

  void add_linear_in_modes() {
    add("linear inverse model", "lim", "modes").standardised = true;
    if (task_.index_band) {
      add("regional inverse model", "lim", "modes").focus = task_.index_band;
      // An oscillation of several years leaks into a ten-year baseline, so it is also modelled without one.
      Learner& unshifted = add("regional inverse model, no baseline", "lim", "modes");
      unshifted.focus = task_.index_band;
      unshifted.follows_baseline = false;
    }
    add("modal regression", "ridge", "modes");
  }

  const ModelSettings& settings_;
  const SeasonalSettings& seasonal_;
  /// As the parts that learn from the record alone see it.
  TaskShape task_;
  bool has_simulations_;
};

}  // namespace

std::vector<Learner> portfolio(const ModelSettings& settings, const SeasonalSettings& seasonal, const TaskShape& task) {
  PortfolioBuilder builder(settings, seasonal, task);
  if (settings.kind != "auto" && task.has_simulations && uses_simulations(settings.kind, task.seasonal)) {
    builder.add("climatology", "climatology");
    builder.add_with_and_without_simulations();
  } else if (settings.kind != "auto") {
    // Asked for by name, the references are the plain ones.
    Learner& only = builder.add(settings.kind, settings.kind);
    only.follows_baseline = !only.kind->is(ModelKind::reference);
  } else {
    builder.add("climatology", "climatology");
    task.seasonal ? builder.add_for_seasons() : builder.add_for_steps();
  }
  return std::move(builder.learners);
}

Learner* pretrained_part(std::vector<Learner>& learners) {
  const auto found =
      std::ranges::find_if(learners, [](const Learner& part) { return part.kind->name == "pretrained"; });
  return found == learners.end() ? nullptr : &*found;
}

}  // namespace eofcast
