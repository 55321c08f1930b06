#include <algorithm>

#include "core/error.hpp"
#include "learn/kinds.hpp"
#include "study/schedule.hpp"
#include "study/search/judge.hpp"
#include "study/search/search.hpp"
#include "study/search/setup.hpp"

namespace eofcast {
namespace {

template <class T>
void default_to(std::optional<T>& setting, std::type_identity_t<T> value) {
  if (!setting) setting = value;
}

template <class T>
void default_to(std::vector<T>& setting, std::vector<T> values) {
  if (setting.empty()) setting = std::move(values);
}

template <class T>
void check_range(const char* name, const std::vector<T>& range) {
  if (range.size() > 2)
    throw UsageError("search.{} must be one value or [least, greatest]; found {} values", name, range.size());
  if (range.size() == 2 && range[0] > range[1])
    throw UsageError("search.{} must be [least, greatest]; found [{}, {}]", name, range[0], range[1]);
}

void check_ranges(const SearchSettings& search) {
  check_range("layers", search.layers);
  check_range("blocks", search.blocks);
  check_range("units", search.units);
  check_range("learning_rate", search.learning_rate);
  check_range("weight_decay", search.weight_decay);
  check_range("window", search.window);
  check_range("modes", search.modes);
  check_range("epochs", search.epochs);
  check_range("dropout", search.dropout);
  check_range("rollout", search.rollout);
}

void complete_published(SearchSettings& search, const ModelSettings& model) {
  const std::pair<const char*, bool> foreign[] = {{"layers", !search.layers.empty()},
                                                  {"weight_decay", !search.weight_decay.empty()},
                                                  {"window", !search.window.empty()},
                                                  {"modes", !search.modes.empty()},
                                                  {"gap", search.gap.has_value()},
                                                  {"block_type 0", std::ranges::count(search.block_type, 0) > 0},
                                                  {"kind", !search.kind.empty()},
                                                  {"strategy", !search.strategy.empty()},
                                                  {"dropout", !search.dropout.empty()},
                                                  {"rollout", !search.rollout.empty()},
                                                  {"anneal", search.anneal.has_value()},
                                                  {"after_regression", search.after_regression.has_value()},
                                                  {"periodic", search.periodic.has_value()},
                                                  {"epochs as a range", search.epochs.size() > 1}};
  for (const auto& [name, given] : foreign) {
    if (given) throw UsageError("search.{} is no part of the published search; remove it, or search.preset", name);
  }
  default_to(search.population, 20);
  default_to(search.generations, 20);
  default_to(search.budget, 0);
  default_to(search.elites, 0.2);
  default_to(search.mutation, 0.2);
  default_to(search.tournament, 8);
  default_to(search.epochs, {std::min(100, *model.epochs)});
  default_to(search.activation, {"tanh", "relu", "leaky-relu"});
  default_to(search.block_type, {1, 2, 3, 4});
  default_to(search.blocks, {2, 8});
  default_to(search.units, {40, 160});
  default_to(search.optimiser, {"adam", "rmsprop", "sgd", "adadelta", "adamax"});
  default_to(search.learning_rate, {1e-4, 1e-2});
}

/// A default range, widened to take in the recipe's own model.
template <class T>
std::vector<T> around(T least, T most, T own_least, T own_most) {
  return {std::min(least, own_least), std::max(most, own_most)};
}

void complete_network_genes(SearchSettings& search, const ModelSettings& model, const TaskShape& task) {
  const bool snapshots = !task.snapshot.empty();
  const std::vector<int> widths = search::widths_of(model);
  const int depth = static_cast<int>(widths.size());
  const int layers = model.block_type == 0 ? depth : 1, blocks = model.block_type == 0 ? 1 : depth - 2;
  // One who bounds the layers and says nothing of blocks means a plain stack, and the other way round.
  if (search.layers.empty() != search.blocks.empty())
    default_to(search.block_type, search.blocks.empty() ? std::vector{0} : std::vector{1, 2, 3, 4});
  default_to(search.block_type, {0, 1, 2, 3, 4});
  default_to(search.layers, around(1, model.kind == "tcn" || snapshots ? 4 : 3, layers, layers));
  default_to(search.blocks, around(1, 2, blocks, blocks));
  default_to(search.units,
             around(snapshots ? 16 : 4, snapshots ? 256 : 96, std::ranges::min(widths), std::ranges::max(widths)));
  // At these learning rates the other two hardly move.
  std::vector<std::string> optimisers{"adam", "rmsprop", "adamax"};
  if (std::ranges::count(optimisers, model.optimiser) == 0) optimisers.push_back(model.optimiser);
  default_to(search.optimiser, optimisers);
  default_to(search.learning_rate, around(3e-4, 3e-2, *model.learning_rate, *model.learning_rate));
  default_to(search.weight_decay, around(0.0, 10.0, *model.weight_decay, *model.weight_decay));
  default_to(search.dropout, around(0.0, 0.5, *model.dropout, *model.dropout));
  default_to(search.activation, {"tanh", "relu", "leaky-relu", "smooth-relu"});
}

/// How the forecast is posed is searched too, but for what the recipe's own table, `given`, has settled.
void complete_framing_genes(SearchSettings& search, const ModelSettings& given, const ModelSettings& model,
                            const TaskShape& task, int longest_window) {
  constexpr int usual_longest_window = 24, longest_rollout = 16, longer_or_shorter = 4;
  const bool cells = model.space == "cells", may_be_direct = given.strategy != "recursive";
  const bool recursive = std::ranges::count(search.strategy, "recursive") > 0;
  if (cells && (!search.modes.empty() || recursive))
    throw UsageError("search.{} needs model.space 'modes'; found 'cells'",
                     recursive ? "strategy 'recursive'" : "modes");
  if (search.periodic.value_or(false) && (cells || task.snapshot.empty()))
    throw UsageError("search.periodic is for snapshots in model.space 'modes'; remove it");
  if (given.free_run && std::ranges::count(search.strategy, "direct") > 0)
    throw UsageError("model.free_run needs a recursive network; remove 'direct' from search.strategy");
  if (given.ric && task.snapshot.empty() && !search.modes.empty())
    throw UsageError("search.modes and model.ric both choose the number of modes; remove one of them");
  default_to(search.kind,
             given.kind == "auto" ? std::vector<std::string>{"lstm", "mlp", "tcn", "rnn"} : std::vector{given.kind});
  default_to(search.strategy,
             cells || !may_be_direct ? std::vector{model.strategy} : std::vector<std::string>{"direct", "recursive"});
  if (std::ranges::count(search.strategy, "recursive") == 0 && !search.rollout.empty())
    throw UsageError("search.rollout needs 'recursive' in search.strategy; remove it");
  if (std::ranges::count(search.strategy, "recursive") > 0)
    default_to(search.rollout, given.rollout ? std::vector{*given.rollout}
                                             : std::vector{1, std::min(longest_rollout, static_cast<int>(task.leads))});
  if (!given.window)
    default_to(search.window,
               {1, std::max(*model.window, std::min(usual_longest_window, longest_window / longer_or_shorter))});
  if (!cells && !given.modes && !given.ric)
    default_to(search.modes, {std::max(1, std::min(*model.modes, static_cast<int>(task.places)) / longer_or_shorter),
                              2 * *model.modes});
  // Asking for more modes than there are places would train one network under many names.
  for (int& modes : search.modes) modes = std::min(modes, static_cast<int>(std::max<size_t>(task.places, 1)));
  default_to(search.epochs, given.epochs ? std::vector{*given.epochs}
                                         : std::vector{std::max(1, *model.epochs / longer_or_shorter),
                                                       longer_or_shorter * *model.epochs});
  if (!search.periodic) search.periodic = given.periodic;
}

void complete_halving(SearchSettings& search, const ModelSettings& given, const ModelSettings& model,
                      const TaskShape& task) {
  default_to(search.population, 6);
  // A limit that the recipe sets is not cut short by the default of another.
  const bool budgeted = search.budget.value_or(0) > 0 || search.minutes;
  default_to(search.budget, search.generations || search.minutes                        ? 0
                            : model.space == "cells"                                    ? 30
                            : task.snapshot.empty() && task.places <= Frame::few_places ? 1
                                                                                        : 7);
  default_to(search.generations, budgeted ? 1000 : 50);
  default_to(search.elites, 0.5);
  default_to(search.mutation, 0.8);
  default_to(search.tournament, 3);
  complete_network_genes(search, model, task);

  const RowRange first = forward_blocks(task.training_rows, search::judged_percent, *search.folds).front();
  const size_t length = first.end - first.first;
  default_to(search.gap, static_cast<int>(std::min(task.leads, length / 4)));
  if (static_cast<size_t>(*search.gap) >= length) {
    throw UsageError(
        "{} folds of {} training steps have {} steps each, too few for a gap of {}; lower search.folds or "
        "search.gap",
        *search.folds, task.training_rows, length, *search.gap);
  }
  const size_t longest = first.first - std::min(first.first, task.leads + 3);
  if (!search.window.empty() && static_cast<size_t>(search.window.back()) > std::max<size_t>(longest, *model.window)) {
    throw UsageError("search.window may reach {} with the {} steps of the first fold; found {}", longest, first.first,
                     search.window.back());
  }
  complete_framing_genes(search, given, model, task, static_cast<int>(longest));
}

}  // namespace

ModelSettings model_for_search(const Settings& settings) {
  ModelSettings model = settings.model;
  if (settings.search.method.empty() || !settings.search.published()) return model;
  if (model.kind == "auto") model.kind = "lstm";
  default_to(model.batch, 64);
  default_to(model.epochs, 1200);
  default_to(model.epoch_cases, 0);
  default_to(model.patience, 0);
  default_to(model.members, 1);
  default_to(model.weight_decay, 0);
  default_to(model.clip, 0);
  default_to(model.anneal, false);
  if (model.strategy == "recursive") default_to(model.rollout, 1);
  return model;
}

SearchSettings complete_search(const Settings& settings, const TaskShape& task) {
  SearchSettings search = settings.search;
  if (search == SearchSettings{}) return search;
  if (search.method.empty())
    throw UsageError("[search] has settings but no method; set search.method to 'genetic' or 'random', or remove them");
  const ModelSettings given = model_for_search(settings);
  if (const ModelKind* kind = find_kind(given.kind, false);
      given.kind != "auto" && (kind == nullptr || !kind->is(ModelKind::network)))
    throw UsageError("a search needs model.kind 'auto', 'lstm', 'rnn', 'tcn' or 'mlp'; found '{}'", given.kind);
  if (search.minutes && search.budget.value_or(0) > 0)
    throw UsageError(
        "search.minutes and search.budget both limit the work; remove one of them, or set the budget to 0");
  check_ranges(search);
  if (search.preset.empty()) search.preset = "halving";
  default_to(search.folds, 3);
  default_to(search.crossover, 0.5);
  default_to(search.initialiser, {"uniform", "glorot-normal", "normal"});
  const ModelSettings model = search::searched_network(given, task);
  search.published() ? complete_published(search, model) : complete_halving(search, given, model, task);
  return search;
}

}  // namespace eofcast
