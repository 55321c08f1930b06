#include "learn/portfolio.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace eofcast {
namespace {

template <class T, class Value>
void default_to(std::optional<T>& setting, Value value) {
  if (!setting) setting = static_cast<T>(value);
}

void default_to(std::string& setting, const char* value) {
  if (setting.empty()) setting = value;
}

void check_layers(const ModelSettings& settings) {
  if (settings.block_type == 0 || settings.widths.empty()) return;
  const std::vector<int>& widths = settings.widths;
  if (widths.size() < 3)
    throw UsageError("model.widths needs a first layer, a block and a last layer, but has {} entries", widths.size());
  if (settings.block_type <= 2 && std::count(widths.begin(), widths.end() - 1, widths[0]) + 1 != std::ssize(widths))
    throw UsageError("blocks of type {} add their input, so all of model.widths but the last must be equal",
                     settings.block_type);
}

void complete_network(ModelSettings& settings, const TaskShape& task) {
  check_layers(settings);
  const bool cells = settings.space == "cells", field = cells && task.places > 100, dense = settings.kind == "mlp";
  if (settings.widths.empty()) {
    default_to(settings.units, dense && field ? 48 : 32);
    if (settings.block_type > 0) default_to(settings.blocks, 2);
    if (settings.block_type == 0) default_to(settings.layers, settings.kind == "tcn" ? 3 : dense || field ? 2 : 1);
  }
  default_to(settings.activation, dense || settings.kind == "tcn" ? "relu" : "tanh");
  default_to(settings.initialiser, "glorot-normal");
  default_to(settings.optimiser, "adam");
  default_to(settings.learning_rate, field ? 4e-3 : 2e-3);
  default_to(settings.weight_decay, field ? 0.5 : 0.1);
  default_to(settings.clip, 1);
  default_to(settings.anneal, cells);
  default_to(settings.batch, field ? 256 : cells ? 128 : 32);
  default_to(settings.epochs, cells ? 20 : 80);
  default_to(settings.patience, field ? 10 : cells ? 5 : 8);
  default_to(settings.epoch_cases, field ? (dense ? 150'000 : 60'000) : cells ? 30'000 : 4'000);
  default_to(settings.members, field ? 1 : 4);
}

void complete_regression(ModelSettings& settings, const TaskShape& task) {
  const bool cells = settings.space == "cells";
  if (cells && settings.strategy == "recursive")
    throw UsageError(
        "model.strategy 'recursive' needs model.space 'modes'; in cell space every lead is predicted at once");
  const size_t window = cells ? (task.grid && task.steps_per_year > 12 ? 8 : 12) : settings.kind == "ridge" ? 2 : 8;
  default_to(settings.window, std::clamp<size_t>(task.training_rows / 8, 1, window));
  default_to(settings.predict_change, true);
  if (!settings.inputs.empty()) return;
  settings.inputs = {"season"};
  if (cells || task.places <= 10) settings.inputs.emplace_back("trailing-means");
  if (cells) settings.inputs.insert(settings.inputs.end(), {"neighbours", "position"});
}

}  // namespace

ModelSettings complete_model(ModelSettings settings, const TaskShape& task) {
  const std::string& kind = settings.kind;
  if (kind == "ga-mlp" || kind == "stepwise" || kind == "pcr" || kind == "cca")
    throw UsageError("model.kind '{}' predicts one season a year; set target.season, or choose another kind", kind);
  const bool regression = kind == "ridge" || is_network_kind(kind);
  if (kind == "lim" && settings.space == "cells")
    throw UsageError("model.kind 'lim' works in model.space 'modes' only");
  if (regression || kind == "lim") default_to(settings.space, "modes");
  if (settings.free_run && !(regression && settings.space == "modes" && settings.strategy == "recursive"))
    throw UsageError("model.free_run needs a network or ridge with model.space 'modes' and model.strategy 'recursive'");
  if (!regression && kind != "lim") return settings;

  if (settings.space == "modes")
    default_to(settings.modes, settings.ric ? 200 : std::clamp<size_t>(task.training_rows / 10, 1, 20));
  if (kind == "lim") {
    default_to(settings.seasonal_operator,
               task.steps_per_year >= 4 && static_cast<double>(task.training_rows) >= 15 * task.steps_per_year);
  }
  if (regression) complete_regression(settings, task);
  if (is_network_kind(kind)) complete_network(settings, task);
  return settings;
}

std::vector<Learner> portfolio(const ModelSettings& settings, const TaskShape& task) {
  // Asked for by name, the references are the plain ones.
  if (settings.kind != "auto") return {{settings.kind, settings, !is_reference_kind(settings.kind)}};
  std::vector<Learner> learners;
  // What the recipe does set, such as the window or the epochs, holds for every part that has it.
  const auto add = [&](const char* name, const char* kind, const char* space) -> Learner& {
    ModelSettings part = settings;
    part.kind = kind;
    part.space = space;
    if (part.space == "cells") part.strategy = "direct";
    return learners.emplace_back(Learner{name, complete_model(part, task)});
  };
  add("climatology", "climatology", "");
  add("persistence", "persistence", "");
  add("damped persistence", "damped-persistence", "");
  const bool cells = settings.space != "modes", is_short = task.training_rows < 120;
  // In mode space a step is one case, so a short record has too few.
  const bool modes = settings.space == "modes" || (settings.space.empty() && !is_short);
  if (modes) {
    add("linear inverse model", "lim", "modes").standardised = true;
    if (task.index_band) {
      add("regional inverse model", "lim", "modes").focus = task.index_band;
      // An oscillation of several years leaks into a ten-year baseline, so it is also modelled without one.
      Learner& unshifted = add("regional inverse model, no baseline", "lim", "modes");
      unshifted.focus = task.index_band;
      unshifted.follows_baseline = false;
    }
    add("modal regression", "ridge", "modes");
  }
  if (cells) add("local regression", "ridge", "cells");
  if (modes && task.training_rows >= 240) add("modal network", "lstm", "modes").after_regression = true;
  if (cells && task.training_rows * task.places >= 2000) {
    // In a short record, a network finds nothing in what the regression leaves. One that starts from nothing at
    // least errs in other ways.
    add("local network", is_short ? "lstm" : "mlp", "cells").after_regression = !is_short;
  }
  const auto correct = [&](const char* name, Drift drift) { learners.push_back({.name = name, .drift = drift}); };
  if (task.cycle_drifts) {
    correct("drift of the cycle", Drift::cycle_ahead);
    correct("drift of the cycle at issue", Drift::cycle_now);
  }
  if (task.level_drifts) correct("local drift", Drift::local_level);
  if (task.level_drifts && task.grid) correct("shared drift", Drift::shared_level);
  return learners;
}

}  // namespace eofcast
