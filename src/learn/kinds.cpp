#include "learn/kinds.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "core/error.hpp"
#include "learn/defaults.hpp"
#include "learn/drift_model.hpp"
#include "learn/inverse_model.hpp"
#include "learn/network_model.hpp"
#include "learn/pretrained/pretrained_model.hpp"
#include "learn/reference_model.hpp"
#include "learn/ridge_model.hpp"
#include "learn/seasonal/year_model.hpp"

namespace eofcast {
namespace {

const char* const mode_keys = " modes ric remainder coverage";

bool lists(const std::string& keys, const std::string& key) {
  return (" " + keys + " ").find(" " + key + " ") != std::string::npos;
}

std::vector<ModelKind> make_registry() {
  using enum ModelKind::Trait;
  using namespace seasonal;
  const std::string modal = std::string("space seasonal_cycle baseline_years area_weights") + mode_keys;
  const std::string regression = modal + " window strategy inputs predict_change free_run";
  const std::string descent =
      " layers units widths activation initialiser optimiser learning_rate weight_decay clip anneal batch epochs "
      "patience epoch_cases members dropout";
  const std::string deep =
      regression + descent + " block_type blocks validation_steps scaling after_regression rollout periodic";
  const std::string screened = "space modes predictors significance region_cells";
  const std::string evolved =
      " method choosing_share population generations crossover mutation weight_bound polish units epochs learning_rate "
      "members";
  const unsigned either = for_steps | for_seasons, driven = for_seasons | needs_predictor;
  return {
      {"climatology", either | reference, "seasonal_cycle", nullptr, fit_climatology, load_reference_model},
      {"persistence", either | reference, "seasonal_cycle", nullptr, fit_persistence, load_reference_model},
      {"damped-persistence", either | reference, "seasonal_cycle", nullptr, fit_damped_persistence,
       load_reference_model},
      {"lim", for_steps | pretrains, modal + " seasonal_operator", complete_inverse_model, fit_inverse_model,
       load_inverse_model},
      {"ridge", for_steps | pretrains, regression, complete_regression, fit_ridge_model, load_ridge_model},
      {"lstm", for_steps | network | pretrains, deep, complete_network, fit_network_model, load_network_model},
      {"rnn", for_steps | network | pretrains, deep, complete_network, fit_network_model, load_network_model},
      {"tcn", for_steps | network | pretrains, deep, complete_network, fit_network_model, load_network_model},
      {"mlp", for_steps | network | pretrains, deep, complete_network, fit_network_model, load_network_model},
      {"drift", for_steps | internal, "baseline_years", nullptr, fit_drift_model, load_drift_model},
      {"pretrained", either | internal, "start_from modes ric", nullptr, pretrained::fit_pretrained_model,
       pretrained::load_pretrained_model},
      {"ridge", driven | pretrains, "", nullptr, fit_dual_ridge, load_kernel},
      {"kernel", driven | internal, "", nullptr, fit_kernel, load_kernel},
      {"trend", for_seasons | internal, "", nullptr, fit_trend, load_kernel},
      {"pcr", driven | pretrains, "modes ric", nullptr, fit_pcr, load_modal},
      {"cca", driven, "modes ric target_modes canonical_modes", nullptr, fit_cca, load_modal},
      {"stepwise", driven, screened + " enter leave", nullptr, fit_screened<fit_stepwise>,
       load_screened<load_stepwise>},
      {"ga-mlp", driven | network, screened + evolved, nullptr, fit_screened<fit_evolved_network>,
       load_screened<load_evolved_network>},
      {"mlp", driven | network | pretrains, screened + descent + " choosing_share", nullptr,
       fit_screened<fit_plain_network>, load_screened<load_plain_network>},
  };
}

}  // namespace

const std::vector<ModelKind>& model_kinds() {
  static const std::vector<ModelKind> registry = make_registry();
  return registry;
}

const ModelKind* find_kind(const std::string& name, bool seasonal) {
  for (const ModelKind& kind : model_kinds())
    if (kind.name == name && kind.suits(seasonal)) return &kind;
  return nullptr;
}

std::vector<std::string> kind_names(std::optional<bool> seasonal) {
  std::vector<std::string> names{"auto"};
  for (const ModelKind& kind : model_kinds())
    if (!kind.is(ModelKind::internal) && (!seasonal || kind.suits(*seasonal)) &&
        std::ranges::count(names, kind.name) == 0)
      names.push_back(kind.name);
  return names;
}

ModelSettings complete_model(ModelSettings settings, const TaskShape& task) {
  const ModelKind* kind = find_kind(settings.kind, task.seasonal);
  if (kind == nullptr && settings.kind != "auto") {
    throw UsageError(
        "model.kind '{}' {}; use one of {}, or {} target.season", settings.kind,
        task.seasonal ? "forecasts step by step, but the target has a season" : "predicts one season a year",
        fmt::join(kind_names(task.seasonal), ", "), task.seasonal ? "remove" : "set");
  }
  if (kind != nullptr && kind->is(ModelKind::needs_predictor) && !task.has_predictors)
    throw UsageError(
        "model.kind '{}' needs a predictor for a seasonal target, found none; add a [[predictor]] table or, to "
        "forecast from guidance alone, use 'auto'",
        settings.kind);
  if (task.has_simulations && uses_simulations(settings.kind, task.seasonal)) {
    if (settings.free_run)
      throw UsageError("model.free_run is for a model of the record alone; remove it, or the simulations");
    // It becomes a blend, whose parts have defaults of their own.
    return settings;
  }
  if (kind != nullptr && kind->complete != nullptr) kind->complete(settings, task);
  if (settings.free_run && !(kind != nullptr && lists(kind->keys, "free_run") && settings.strategy == "recursive"))
    throw UsageError("model.free_run needs a network or ridge with model.space 'modes' and model.strategy 'recursive'");
  return settings;
}

bool uses_simulations(const std::string& kind, bool seasonal) {
  const ModelKind* named = find_kind(kind, seasonal);
  return kind == "auto" || (named != nullptr && named->is(ModelKind::pretrains));
}

bool reads_key(const ModelSettings& settings, bool seasonal, bool has_simulations, const std::string& key) {
  if (key == "kind") return true;
  if (lists("folds distribution dry model_output", key)) return seasonal;
  if (key == "rollout" && settings.kind != "auto" && settings.strategy != "recursive") return false;
  if (key == "periodic" && settings.space == "cells") return false;
  if (!seasonal && settings.space == "cells" && lists(mode_keys, key)) return false;
  if (has_simulations && uses_simulations(settings.kind, seasonal) &&
      lists(find_kind("pretrained", seasonal)->keys, key))
    return true;
  return std::ranges::any_of(model_kinds(), [&](const ModelKind& kind) {
    const bool used = kind.suits(seasonal) && (settings.kind == "auto" || settings.kind == kind.name);
    return used && lists(kind.keys, key) && (seasonal ? key != "seasonal_cycle" : true);
  });
}

}  // namespace eofcast
