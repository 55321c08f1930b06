#include <algorithm>

#include "core/error.hpp"
#include "learn/kinds.hpp"
#include "study/schedule.hpp"
#include "study/search/genome.hpp"
#include "study/search/judge.hpp"
#include "study/search/search.hpp"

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
}

void complete_published(SearchSettings& search, const ModelSettings& model) {
  const std::pair<const char*, bool> foreign[] = {
      {"layers", !search.layers.empty()}, {"weight_decay", !search.weight_decay.empty()},
      {"window", !search.window.empty()}, {"modes", !search.modes.empty()},
      {"gap", search.gap.has_value()},    {"block_type 0", std::ranges::count(search.block_type, 0) > 0}};
  for (const auto& [name, given] : foreign) {
    if (given) throw UsageError("search.{} is no part of the published search; remove it, or search.preset", name);
  }
  default_to(search.population, 20);
  default_to(search.generations, 20);
  default_to(search.budget, 0);
  default_to(search.elites, 0.2);
  default_to(search.mutation, 0.2);
  default_to(search.tournament, 8);
  default_to(search.epochs, std::min(100, *model.epochs));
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

void complete_halving_genes(SearchSettings& search, const ModelSettings& model) {
  const std::vector<int> widths = search::widths_of(model);
  const int depth = static_cast<int>(widths.size());
  const int layers = model.block_type == 0 ? depth : 1, blocks = model.block_type == 0 ? 1 : depth - 2;
  // One who bounds the layers and says nothing of blocks means a plain stack, and the other way round.
  if (search.layers.empty() != search.blocks.empty())
    default_to(search.block_type, search.blocks.empty() ? std::vector{0} : std::vector{1, 2, 3, 4});
  default_to(search.block_type, {0, 1, 2, 3, 4});
  default_to(search.layers, around(1, model.kind == "tcn" ? 4 : 3, layers, layers));
  default_to(search.blocks, around(1, 2, blocks, blocks));
  default_to(search.units, around(4, 96, std::ranges::min(widths), std::ranges::max(widths)));
  // At these learning rates the other two hardly move.
  std::vector<std::string> optimisers{"adam", "rmsprop", "adamax"};
  if (std::ranges::count(optimisers, model.optimiser) == 0) optimisers.push_back(model.optimiser);
  default_to(search.optimiser, optimisers);
  default_to(search.learning_rate, around(3e-4, 3e-2, *model.learning_rate, *model.learning_rate));
  default_to(search.weight_decay, around(0.0, 10.0, *model.weight_decay, *model.weight_decay));
}

void complete_halving(SearchSettings& search, const ModelSettings& model, const TaskShape& task) {
  const bool cells = model.space == "cells";
  if (cells && !search.modes.empty()) throw UsageError("search.modes needs model.space 'modes'; found 'cells'");
  if (model.ric && !search.modes.empty())
    throw UsageError("search.modes and model.ric both choose the number of modes; remove one of them");
  // Asking for more modes than there are places would train one network under many names.
  for (int& modes : search.modes) modes = std::min(modes, static_cast<int>(std::max<size_t>(task.places, 1)));
  default_to(search.population, cells ? 12 : 24);
  // A limit that the recipe sets is not cut short by the default of the other.
  const bool budgeted = search.budget.value_or(0) > 0;
  default_to(search.budget, search.generations ? 0 : cells ? 30 : 7);
  default_to(search.generations, budgeted ? 1000 : 50);
  default_to(search.elites, 0.5);
  default_to(search.mutation, 0.8);
  default_to(search.tournament, 3);
  default_to(search.epochs, *model.epochs);
  complete_halving_genes(search, model);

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
  if (!search.window.empty() && static_cast<size_t>(search.window.back()) > longest) {
    throw UsageError("search.window may reach {} with the {} steps of the first fold; found {}", longest, first.first,
                     search.window.back());
  }
}

}  // namespace

ModelSettings model_for_search(const Settings& settings) {
  ModelSettings model = settings.model;
  if (settings.search.method.empty()) return model;
  if (model.kind == "auto") model.kind = "lstm";
  if (!settings.search.published()) return model;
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
  if (const ModelKind* kind = find_kind(settings.model.kind, false); kind == nullptr || !kind->is(ModelKind::network))
    throw UsageError("a search needs model.kind 'lstm', 'rnn', 'tcn' or 'mlp'; found '{}'", settings.model.kind);
  check_ranges(search);
  if (search.preset.empty()) search.preset = "halving";
  default_to(search.folds, 3);
  default_to(search.activation, {"tanh", "relu", "leaky-relu"});
  default_to(search.initialiser, {"uniform", "glorot-normal", "normal"});
  search.published() ? complete_published(search, settings.model) : complete_halving(search, settings.model, task);
  return search;
}

}  // namespace eofcast
