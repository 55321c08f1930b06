#include "study/search/setup.hpp"

#include <algorithm>
#include <map>

#include "learn/defaults.hpp"
#include "learn/modal_basis.hpp"
#include "learn/modal_shifts.hpp"
#include "study/plan.hpp"
#include "study/search/genes.hpp"
#include "study/search/judge.hpp"
#include "study/search/search.hpp"
#include "study/search/standings.hpp"

namespace eofcast::search {
namespace {

/// The leaders of the last search among them.
std::vector<Genome> best_former(const std::vector<FormerTrial>& former, size_t count) {
  constexpr size_t most_folds = 10;
  std::map<Genome, std::map<size_t, double>> errors;
  for (const auto& [fingerprint, finished] : former)
    if (fingerprint == former.back().fingerprint && !finished.trial.genome.widths.empty())
      errors[finished.trial.genome][finished.trial.fold] = finished.result.error;
  Standings standings(most_folds);
  for (const auto& [genome, by_fold] : errors) {
    const size_t index = standings.add(genome, 1);
    for (size_t fold = 0; fold < most_folds && by_fold.contains(fold); ++fold)
      standings.record(index, by_fold.at(fold));
  }
  std::vector<Genome> best;
  for (const size_t index : standings.leaders(count)) best.push_back(standings.candidates()[index].genome);
  return best;
}

}  // namespace

size_t searched_part(const std::vector<Learner>& parts, const ModelSettings& model) {
  const auto is_searched = [&](const Learner& part) {
    return part.kind->is(ModelKind::network) && (part.settings.space == "cells") == (model.space == "cells");
  };
  return std::ranges::find_if(parts, is_searched) - parts.begin();
}

ModelSettings searched_network(const ModelSettings& model, const TaskShape& task) {
  if (model.kind != "auto") return complete_model(model, task);
  const std::vector<Learner> parts = portfolio(model, {}, task);
  if (const size_t index = searched_part(parts, model); index < parts.size())
    return task.snapshot.empty() || parts[index].dynamics.empty() ? parts[index].settings
                                                                  : parts[index].dynamics.front();
  ModelSettings network = model;
  network.kind = "lstm";
  return complete_model(network, task);
}

Settings trial_settings(const Task& task, Settings settings, Monitor& monitor) {
  const TaskShape shape = shape_of(task, settings);
  ModelSettings& model = settings.model = searched_network(settings.model, shape);
  if (model.modes) model.modes = std::min(*model.modes, static_cast<int>(std::max<size_t>(shape.places, 1)));
  SearchSettings& search = settings.search;
  if (search.published()) return settings;
  if (!shape.snapshot.empty() && model.space == "modes") {
    const Frame frame = Frame::fit(task, {shape.training_rows}, settings.transform);
    const TrainingSet training(frame, task, {{shape.training_rows}, shape.leads}, monitor);
    if (!search.periodic) model.periodic = !periodic_axes(training).empty();
    // Once the modes hold all the variance that is asked for, a higher limit is the same network under another name.
    const auto kept = static_cast<int>(ModalBasis::fit(portfolio(model, {}, shape).front(), training).size());
    if (kept > 0 && kept < *model.modes) {
      model.modes = kept;
      for (int& modes : search.modes) modes = std::min(modes, kept);
    }
  }
  if (!search.periodic && !model.periodic.value_or(false)) search.periodic = false;
  return settings;
}

std::vector<Genome> starting_genomes(const Settings& settings, const TaskShape& task,
                                     const std::vector<FormerTrial>& former) {
  constexpr size_t most_former = 3;
  const SearchSettings& search = settings.search;
  const Genome own = Genome::of(settings.model);
  std::vector<Genome> starts = best_former(former, most_former);
  if (search.published()) {
    std::erase_if(starts, [&](const Genome& genome) {
      return std::ranges::count(search.block_type, genome.block_type) == 0 ||
             within_ranges(genome, search, settings.model) != genome;
    });
    return starts;
  }
  starts.insert(starts.begin(), own);
  starts.emplace_back(own).after_regression = !own.after_regression;
  if (settings.model.space == "modes" && std::ranges::count(search.strategy, "recursive") > 0) {
    const bool any_kind = std::ranges::count(search.kind, "mlp") > 0;
    for (const ModelSettings& network : dynamics_networks({.kind = any_kind ? "mlp" : search.kind.front()}, task)) {
      Genome& genome = starts.emplace_back(Genome::of(network));
      std::tie(genome.modes, genome.epochs, genome.periodic) = std::tie(own.modes, own.epochs, own.periodic);
    }
  }
  for (Genome& genome : starts) genome = within_ranges(genome, search, settings.model);
  return starts;
}

}  // namespace eofcast::search

namespace eofcast {

std::vector<Learner> learners_of(const Settings& settings, const TaskShape& task, const std::string& winner) {
  std::vector<Learner> parts = portfolio(settings.model, settings.seasonal, task);
  if (winner.empty()) return parts;
  const ModelSettings own = search::searched_network(settings.model, task.simulated(false));
  const search::Genome genome = search::genome_from_text(winner);
  ModelSettings model = genome.applied_to(own);
  if (settings.search.published())
    std::tie(model.window_share, model.window_seed) = std::pair(search::published_share, settings.seed);
  Learner network = portfolio(model, {}, task.simulated(false)).front();
  if (settings.model.kind != "auto") {
    Learner& named =
        *std::ranges::find_if(parts, [](const Learner& part) { return part.kind->is(ModelKind::network); });
    named = std::move(network);
    return parts;
  }
  network.name = "searched network";
  if (const size_t index = search::searched_part(parts, settings.model); index < parts.size()) {
    parts[index] = std::move(network);
  } else {
    const auto corrections = std::ranges::find_if(parts, [](const Learner& part) { return part.drift.has_value(); });
    parts.insert(corrections, std::move(network));
  }
  return parts;
}

}  // namespace eofcast
