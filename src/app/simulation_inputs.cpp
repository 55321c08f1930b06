#include "app/simulation_inputs.hpp"

#include <algorithm>
#include <optional>

#include "app/inputs.hpp"
#include "app/recipe/variants.hpp"
#include "app/simulation_variables.hpp"
#include "app/stored_model.hpp"
#include "core/error.hpp"
#include "io/text.hpp"
#include "learn/kinds.hpp"
#include "study/schedule.hpp"
#include "study/study.hpp"
#include "transform/interpolation.hpp"
#include "transform/season.hpp"
#include "transform/simulations.hpp"

namespace eofcast::app {
namespace {

/// A longer run is cut into pieces, so that its values at the nodes take no more than 160 MB.
constexpr size_t most_node_values = 40'000'000;

class SimulationReader {
 public:
  SimulationReader(const Recipe& recipe, const Task& task, Simulations& result, Monitor& monitor)
      : recipe_(recipe),
        task_(task),
        inputs_(inputs_of(task)),
        result_(result),
        monitor_(monitor),
        reached_(result.counterparts[0].nodes.size()) {
    with_sites_ = std::ranges::any_of(variants_of(recipe),
                                      [](const Variant& variant) { return variant.settings.model.space == "cells"; });
  }

  void read(std::vector<std::string>& notes) {
    std::vector<std::vector<io::RunFiles>> runs(inputs_.size());
    for (size_t number = 0; const InputRecipe& table : recipe_.simulations) {
      auto own = runs_by_input(table.source, ++number, task_, notes, monitor_);
      for (size_t input = 0; input < runs.size(); ++input)
        std::ranges::move(own[input], std::back_inserter(runs[input]));
    }
    if (runs[0].empty())
      throw DataError(
          "no variable of the simulations stands for the target; list theirs in `variable`, the target's first and "
          "then one for each predictor");
    monitor_.stage("Reading " + counted(runs[0].size(), "simulated run"), static_cast<double>(runs[0].size()));
    for (const io::RunFiles& target : runs[0]) {
      read_run(target, runs);
      monitor_.advance(1);
    }
    if (result_.runs.empty()) throw DataError("the simulations have no run to learn from: {}", left_out_.front());
    if (!left_out_.empty())
      notes.push_back(
          fmt::format("Left out {}: {}.", counted(left_out_.size(), "simulated run"), io::listed(left_out_, 3)));
    if (const size_t count = std::ranges::count(reached_, false); 10 * count > reached_.size())
      notes.push_back(
          fmt::format("The simulations have no values at {}% of the target's places.", 100 * count / reached_.size()));
    for (size_t input = 1; input < inputs_.size(); ++input)
      if (std::ranges::all_of(result_.runs,
                              [&](const SimulatedRun& run) { return run.records[input].coefficients.empty(); }))
        notes.push_back(fmt::format("The simulations have nothing for {}, so it is learnt from the record alone.",
                                    inputs_[input]->label));
  }

 private:
  io::RunReader open(const io::RunFiles& run, size_t input) const {
    const Step wanted = inputs_[input]->series.time.step;
    io::RunReader reader(run, task_.seasonal() ? std::nullopt : std::optional(wanted), monitor_);
    if (!task_.seasonal() && reader.time().size() > 1 && reader.time().step != wanted)
      throw DataError(
          "{}: expected the step of the {} ({}), found {}; give runs with that step, or `average` both to a day, a "
          "week or a month",
          reader.subject(), inputs_[input]->label, describe(wanted), describe(reader.time().step));
    return reader;
  }

  void read_run(const io::RunFiles& files, const std::vector<std::vector<io::RunFiles>>& all) {
    const io::RunReader target = open(files, 0);
    const size_t rows = target.time().size();
    if (rows < 2)
      return left_out_.push_back(target.subject() +
                                 (rows == 0 ? " has no step within `from` and `until`" : " has just one step"));
    std::vector<std::optional<io::RunReader>> predictors(inputs_.size());
    for (size_t input = 1; input < inputs_.size(); ++input) {
      const auto claim = [&](const io::RunFiles& run) {
        return run.first <= files.last && files.first <= run.last ? files.kinship(run) : 0;
      };
      if (const auto best = std::ranges::max_element(all[input], {}, claim);
          best != all[input].end() && claim(*best) > 0)
        predictors[input].emplace(open(*best, input));
    }
    const size_t pieces = 1 + rows * reached_.size() / most_node_values;
    for (size_t piece = 0; piece < pieces; ++piece) {
      const io::IndexRange own{piece * rows / pieces, (piece + 1) * rows / pieces};
      SimulatedRun run{files.model, std::vector<ReducedRecord>(inputs_.size())};
      Series series = on_nodes(target, own, 0, is_box_for_target(files.source, task_));
      refuse_real_dates(series, target);
      if (!reduce(std::move(series), 0, run))
        return left_out_.push_back(target.subject() + " " + why_useless(run.records[0]));
      for (size_t input = 1; input < inputs_.size(); ++input) {
        if (!predictors[input]) continue;
        const TimeAxis& time = predictors[input]->time();
        const io::IndexRange alike{time.rows_before(add_months(target.time().stamps[own.first], -24, time.calendar)),
                                   time.rows_before(target.time().periods[own.end - 1].end)};
        if (alike.size() > 1) reduce(on_nodes(*predictors[input], alike, input, false), input, run);
      }
      for (size_t node = 0; node < reached_.size(); ++node)
        reached_[node] = reached_[node] || run.records[0].weight[node] > 0;
      result_.runs.push_back(std::move(run));
    }
  }

  std::string why_useless(const ReducedRecord& record) const {
    const Space& space = task_.target.series.space;
    if (!record.present.empty()) return "does not vary";
    if (!space.latitude.empty()) return "has no values at the target's places";
    return space.size() == 1 ? "has several places, and the target has no position; give [[simulation]] the `latitude` "
                               "and `longitude` of a box to average, or one column as `variable`"
                             : "names none of the target's stations, which have no positions";
  }

  Series on_nodes(const io::RunReader& reader, io::IndexRange rows, size_t input, bool whole_area) const {
    const Space& nodes = result_.counterparts[input].nodes;
    std::vector<Box> boxes(whole_area ? 1 : 0);
    for (const NamedBox& named : inputs_[input]->boxes) boxes.push_back(named.box);
    Series series{reader.variable(),
                  reader.time().slice(rows.first, rows.size()),
                  nodes,
                  {rows.size(), nodes.size(), missing_value}};
    Interpolation interpolation;
    Space last;
    reader.read(rows, [&](const Series& stretch) {
      if (stretch.space.cells != last.cells || stretch.space.names != last.names) {
        last = stretch.space;
        interpolation = boxes.empty() ? Interpolation::between(last, nodes) : Interpolation::over_boxes(last, boxes);
      }
      std::ranges::copy(interpolation.apply(stretch.values).flat(),
                        series.values.row(series.time.rows_before(stretch.time.stamps.front())).begin());
    });
    return series;
  }

  /// False if there is nothing to learn from.
  bool reduce(Series series, size_t input, SimulatedRun& run) const {
    const Counterpart& counterpart = result_.counterparts[input];
    if (!has_value(series.values.flat())) return false;
    if (counterpart.season)
      series = seasons_of(series, *counterpart.season, inputs_[input]->statistic,
                          "a simulation of the " + inputs_[input]->label, inputs_[input]->rain);
    run.records[input] = ReducedRecord::of(
        series, counterpart, {result_.cycle, with_sites_ && input == 0 && !task_.seasonal(), result_.runs.size()});
    return !run.records[input].coefficients.empty();
  }

  void refuse_real_dates(const Series& run, const io::RunReader& reader) const {
    if (!follows_observations(run, task_.target.series, result_.counterparts[0])) return;
    throw DataError(
        "{} follows the observations from step to step, so the hindcasts would learn their own outcomes from it; give "
        "runs that are free, or end it by `until` before the target begins",
        reader.subject());
  }

  const Recipe& recipe_;
  const Task& task_;
  std::vector<const Input*> inputs_;
  Simulations& result_;
  Monitor& monitor_;
  bool with_sites_ = false;
  /// For each node of the target, whether any run has it.
  std::vector<bool> reached_;
  std::vector<std::string> left_out_;
};

void refuse_unused(const Recipe& recipe) {
  const bool seasonal = !recipe.target.season.empty();
  const char* given = recipe.simulations.empty() ? "model.start_from" : "[[simulation]]";
  if (std::ranges::any_of(variants_of(recipe), [&](const Variant& variant) {
        return uses_simulations(variant.settings.model.kind, seasonal);
      }))
    return;
  std::vector<std::string> kinds = kind_names(seasonal);
  std::erase_if(kinds, [&](const std::string& kind) { return !uses_simulations(kind, seasonal); });
  throw UsageError("{} has no effect on model.kind '{}'; remove it, or use one of {}", given,
                   recipe.settings.model.kind, io::listed(kinds));
}

}  // namespace

Recipe with_local_simulations(Recipe recipe, std::vector<std::string>& files, Monitor& monitor) {
  std::string& start = recipe.settings.model.start_from;
  if (recipe.simulations.empty() && start.empty()) return recipe;
  refuse_unused(recipe);
  const auto fetch = [&](const std::vector<std::string>& patterns, const std::string& table, const char* key) {
    for (const std::string& pattern : patterns) refuse_hidden(pattern, table, key);
    std::vector<std::string> found = io::resolve_files({.files = patterns}, {}, monitor);
    files.insert(files.end(), found.begin(), found.end());
    return found;
  };
  for (size_t number = 0; InputRecipe & table : recipe.simulations) {
    const std::string name = fmt::format("simulation.{}", ++number);
    table.source.files = fetch(table.source.files, name, "files");
    if (!table.source.mask.empty()) table.source.mask = fetch({table.source.mask}, name, "mask").front();
  }
  if (start.empty()) return recipe;
  const std::vector<std::string> models = fetch({start}, "model", "start_from");
  if (models.size() > 1) throw UsageError("model.start_from: expected one file, found {}", io::listed(models));
  start = models.front();
  return recipe;
}

std::shared_ptr<const Simulations> read_simulations(const Recipe& local, const Task& task,
                                                    std::vector<std::string>& notes, Monitor& monitor) {
  const std::string& start = local.settings.model.start_from;
  if (local.simulations.empty() && start.empty()) return nullptr;
  if (!task.target.series.time.dated())
    throw UsageError(
        "simulations are for dated records; give further trajectories of snapshots in target.files, before the one to "
        "test");
  auto result = std::make_shared<Simulations>(Simulations{.cycle = local.settings.transform.seasonal_cycle});
  for (const Input* input : inputs_of(task)) {
    const Series& series = input->series;
    const size_t rows =
        rows_for_training(series.time, local, input == &task.target ? nullptr : &task.target.series.time);
    const std::vector<size_t> trained = trained_locations(series, std::clamp<size_t>(rows, 1, series.time.size()));
    result->counterparts.push_back(Counterpart::of(task, *input, trained));
  }
  if (start.empty()) {
    SimulationReader(local, task, *result, monitor).read(notes);
    return result;
  }
  result->learnt = learnt_from_simulations(StoredModel::load(start).pipeline);
  if (!result->learnt)
    throw DataError(
        "model.start_from: {} has learnt from observations alone, which could tell a hindcast its own outcome; give a "
        "model that was trained with [[simulation]], or continue this one with `eofcast update`",
        start);
  return result;
}

}  // namespace eofcast::app
