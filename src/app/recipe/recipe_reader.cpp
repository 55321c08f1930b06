#include <algorithm>
#include <set>

#include "app/recipe/binding.hpp"
#include "app/recipe/data_tables.hpp"
#include "app/recipe/recipe.hpp"
#include "app/recipe/table_reading.hpp"
#include "core/error.hpp"
#include "transform/normal_period.hpp"

namespace eofcast::app {
namespace {

Keys table_keys(const Choice& choice, Settings& settings) {
  for (SettingsTable& table : settings_tables(settings))
    if (table.name == choice.table) return std::move(table.keys);
  unknown_table(choice.table, choice.entry.origin, {});
}

/// Whether the choice lists values to compare. Checks each value, and stores the first.
bool apply_first(const Choice& choice, Settings& settings) {
  const Keys keys = table_keys(choice, settings);
  const Key& key = find_key(keys, choice.entry, choice.table);
  if (!choice.entry.list || choice.entry.values.empty() || holds_list(key) || !may_compare(choice.table)) {
    assign(key, choice.entry, choice.table);
    return false;
  }
  for (auto value = choice.entry.values.rbegin(); value != choice.entry.values.rend(); ++value)
    assign(key, {key.name, {*value}, false, choice.entry.origin}, choice.table);
  return true;
}

void read_settings(const Section& section, Recipe& recipe) {
  for (const Section& child : section.children) refuse_nesting(child, section.name);
  for (const Entry& entry : section.entries)
    if (const Choice choice{section.name, entry}; apply_first(choice, recipe.settings)) recipe.lists.push_back(choice);
  check_date(recipe.settings.hindcast.train_until, "hindcast.train_until", origin_of(section, "train_until"));
  if (const std::string& normal = recipe.settings.forecast.normal; !normal.empty() && !parse_years(normal))
    throw UsageError(R"({}: forecast.normal must be the first and the last year, such as "1991/2020"; found "{}")",
                     origin_of(section, "normal"), normal);
}

void read_bulletin(const Section& section, const std::string& folder, BulletinRecipe& bulletin) {
  assign_all(section, bulletin.keys(), section.name);
  for (const Section& child : section.children) refuse_nesting(child, section.name);
  bulletin.settle(section, folder);
}

Alternative read_alternative(const Section& section) {
  Alternative alternative;
  for (const Entry& entry : section.entries) {
    if (entry.name != "name")
      throw UsageError("{}: a key of [[compare]] needs its table, as in model.window = 7; found {}", entry.origin,
                       entry.name);
    assign({"name", &alternative.name}, entry, "compare");
  }
  Settings trial;
  for (const Section& table : section.children) {
    for (const Section& child : table.children) refuse_nesting(child, table.name);
    for (const Entry& entry : table.entries)
      apply_first(alternative.choices.emplace_back(Choice{table.name, entry}), trial);
  }
  if (alternative.choices.empty())
    throw UsageError("{}: [[compare]] changes nothing; give it a key such as model.window = 7", section.origin);
  return alternative;
}

/// A forecast that goes step by step has no season to sum over, and takes the starts of every month.
void refuse_seasonal_keys(const Section& section) {
  const auto month = std::ranges::find(section.entries, "start_month", &Entry::name);
  if (month != section.entries.end() && month->values.front() != Scalar(std::string()))
    throw UsageError("{}: guidance.start_month needs a season to forecast; set target.season, or leave it out",
                     month->origin);
  const auto entry = std::ranges::find(section.entries, "statistic", &Entry::name);
  if (entry == section.entries.end() || entry->values.front() == Scalar(std::string("mean"))) return;
  throw UsageError("{}: {}.statistic = {} needs a season to sum over; set target.season, or leave it out",
                   entry->origin, section.name, toml_text(*entry));
}

void settle_simulations(Recipe& recipe, const Section& document, const std::string& folder) {
  const auto is_an_inputs = [&](const InputRecipe& table) {
    const auto months = [](const InputRecipe& input) {
      return describe(parse_season(input.season).value_or(Season{}));
    };
    return std::ranges::any_of(recipe.inputs(), [&](const InputRecipe* input) {
      return (table.season.empty() || (!input->season.empty() && months(table) == months(*input))) &&
             (table.statistic == InputRecipe{}.statistic || table.statistic == input->statistic);
    });
  };
  if (!std::ranges::all_of(recipe.simulations, is_an_inputs))
    throw UsageError(
        "{}: a [[simulation]] takes the season and the statistic of the target and of each predictor; remove its own",
        document.origin);
  std::vector<Choice> compared = recipe.lists;
  for (const Alternative& alternative : recipe.alternatives)
    std::ranges::copy(alternative.choices, std::back_inserter(compared));
  for (const Choice& choice : compared)
    if (choice.entry.name == "start_from")
      throw UsageError("{}: model.start_from is one file for the whole run; give it once, in [model]",
                       choice.entry.origin);
  std::string& start = recipe.settings.model.start_from;
  if (start.empty()) return;
  if (!recipe.simulations.empty())
    throw UsageError("{}: model.start_from takes the place of [[simulation]]; remove one or the other",
                     document.origin);
  start = anchored(start, folder);
}

void read_top(const Section& document, Recipe& recipe) {
  const Keys keys = recipe.keys();
  for (const Entry& entry : document.entries) {
    if (entry.name != "seed") {
      assign(find_key(keys, entry, ""), entry, "");
      continue;
    }
    const auto* seed = entry.list ? nullptr : std::get_if<std::int64_t>(&entry.values.front());
    if (!seed || *seed < 0)
      throw UsageError("{}: seed must be a whole number of at least 0; found {}", entry.origin, toml_text(entry));
    recipe.settings.seed = *seed;
  }
}

}  // namespace

void apply_choice(const Choice& choice, Settings& settings) { apply_first(choice, settings); }

Recipe recipe_of(const Section& document, const std::string& folder) {
  Recipe recipe;
  read_top(document, recipe);
  const std::vector<SettingsTable> tables = settings_tables(recipe.settings);
  std::set<std::string> seen;
  for (const Section& section : document.children) {
    if (section.name == "predictor")
      recipe.predictors.push_back(read_input(section, folder));
    else if (section.name == "guidance")
      read_guidance(section, folder, recipe.guidance);
    else if (section.name == "simulation")
      recipe.simulations.push_back(read_input(section, folder));
    else if (section.name == "index")
      read_box(section, "index", recipe.indices);
    else if (section.name == "compare")
      recipe.alternatives.push_back(read_alternative(section));
    else if (!seen.insert(section.name).second)
      throw UsageError("{}: a recipe has one [{}] table; found a second", section.origin, section.name);
    else if (section.name == "target")
      recipe.target = read_input(section, folder);
    else if (section.name == "bulletin")
      read_bulletin(section, folder, recipe.bulletin);
    else if (std::ranges::count(tables, section.name, &SettingsTable::name) > 0)
      read_settings(section, recipe);
    else
      unknown_table(section.name, section.origin,
                    {"target", "predictor", "guidance", "simulation", "index", "compare", "bulletin"});
  }
  if (!seen.contains("target")) throw UsageError("{}: the recipe needs a [target] table with files", document.origin);
  for (std::string& file : recipe.settings.hindcast.rivals) file = anchored(file, folder);
  if (recipe.target.season.empty()) std::ranges::for_each(document.children, refuse_seasonal_keys);
  settle_simulations(recipe, document, folder);
  return recipe;
}

}  // namespace eofcast::app
