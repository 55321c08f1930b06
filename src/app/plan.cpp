#include "app/plan.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include "app/inputs.hpp"
#include "app/recipe/binding.hpp"
#include "app/snapshot_checks.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/kinds.hpp"
#include "study/study.hpp"

namespace eofcast::app {
namespace {

/// A file may gain variables later, so the recipe names the one that was taken.
void name_variable(InputRecipe& recipe, const Series& series) {
  if (recipe.source.variable.empty() && series.space.is_grid()) recipe.source.variable = {series.variable.name};
}

std::string describe_input(const Input& input) {
  const Series& series = input.series;
  const std::string& units = series.variable.units;
  if (!series.time.dated())
    return fmt::format("{}: {} of {}", input.label, counted(series.time.size(), "snapshot"),
                       counted(series.space.size(), "point"));
  return fmt::format("{}: {}{}, {}, {} of {}{} from {} to {}", input.label, series.variable.name,
                     units.empty() ? "" : " (" + units + ")",
                     counted(series.space.size(), series.space.is_grid() ? "cell" : "station"),
                     counted(series.time.size(), "step"),
                     describe(series.time.step).find(' ') == std::string::npos ? "1 " : "", describe(series.time.step),
                     series.time.label(0), series.time.label(series.time.size() - 1));
}

std::string describe_test(const HindcastSettings& hindcast, const TimeAxis& time) {
  if (hindcast.leave_out > 0) return fmt::format("testing on every year, leaving {} out at a time", hindcast.leave_out);
  return fmt::format("training until {}, then testing until {}", hindcast.train_until, time.label(time.size() - 1));
}

/// A key that no variant's model reads would be ignored in silence.
void refuse_idle_keys(const Recipe& recipe, const Task& task) {
  Settings blank;
  const std::vector<SettingsTable> defaults = settings_tables(blank);
  std::map<std::string, std::string> idle;
  std::set<std::string> read;
  for (Variant& variant : variants_of(recipe)) {
    const ModelSettings model = complete(variant.settings, task).model;
    const std::vector<SettingsTable> tables = settings_tables(variant.settings);
    for (size_t t = 0; t < tables.size(); ++t) {
      if (!may_compare(tables[t].name)) continue;
      for (size_t k = 0; k < tables[t].keys.size(); ++k) {
        const Key& key = tables[t].keys[k];
        const std::optional<Entry> value = current_value(key), usual = current_value(defaults[t].keys[k]);
        if (!value || (usual && value->values == usual->values)) continue;
        const std::string name = qualified(tables[t].name, key.name);
        if (reads_key(model, task.seasonal(), task.simulations != nullptr, key.name)) read.insert(name);
        idle.emplace(name,
                     fmt::format("model.kind '{}'{}", model.kind, model.space == "cells" ? " in cell space" : ""));
      }
    }
  }
  for (const auto& [name, model] : idle) {
    if (read.contains(name)) continue;
    throw UsageError("{} has no effect on {} for a target {} a season; remove it", name, model,
                     task.seasonal() ? "with" : "without");
  }
}

}  // namespace

Plan make_plan(const Recipe& recipe, const Task& task) {
  check_snapshots(recipe, task);
  refuse_idle_keys(recipe, task);
  Plan plan{.recipe = recipe};
  name_variable(plan.recipe.target, task.target.series);
  for (size_t i = 0; i < task.predictors.size(); ++i)
    name_variable(plan.recipe.predictors[i], task.predictors[i].series);

  // Variants share the leads and the test period, but not what was filled in to suit the first one's kind.
  const Settings completed = complete(recipe.settings, task);
  if (recipe.compares()) {
    plan.recipe.settings.forecast = completed.forecast;
    plan.recipe.settings.hindcast = completed.hindcast;
  } else {
    plan.recipe.settings = completed;
  }
  for (const Variant& variant : variants_of(plan.recipe)) {
    Settings settings = complete(variant.settings, task);
    for (int repeat = 0; repeat < recipe.seeds; ++repeat, ++settings.seed)
      plan.studies.push_back({variant.label, settings});
  }
  plan.own = plan.recipe;
  plan.own.settings = plan.studies.front().settings;
  plan.own.seeds = 1;
  plan.own.lists.clear();
  plan.own.alternatives.clear();
  return plan;
}

std::vector<std::string> describe_plan(const Plan& plan, const Task& task) {
  std::vector<std::string> lines;
  if (plan.recipe.simulated) lines.emplace_back("These data are simulated. The results say nothing of the real ocean.");
  for (const Input* input : inputs_of(task)) lines.push_back(describe_input(*input));
  const Settings& settings = plan.own.settings;
  lines.push_back(fmt::format("model {}, {}; {}", settings.model.kind,
                              task.seasonal() ? "season " + describe(*task.target.season)
                                              : counted(settings.forecast.leads.value_or(1), "lead"),
                              describe_test(settings.hindcast, task.target.series.time)));
  return lines;
}

}  // namespace eofcast::app
