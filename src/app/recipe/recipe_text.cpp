#include <fmt/core.h>

#include "app/recipe/binding.hpp"
#include "app/recipe/recipe.hpp"
#include "io/download.hpp"

namespace eofcast::app {
namespace {

std::string line(const std::string& name, const Entry& entry) { return name + " = " + toml_text(entry) + "\n"; }

std::string lines(const Keys& keys) {
  std::string text;
  for (const Key& key : keys)
    if (const auto entry = current_value(key)) text += line(key.name, *entry);
  return text;
}

/// Listed keys come first and in their own order, which is the order of the comparison.
std::string settings_text(SettingsTable table, const std::vector<Choice>& lists) {
  std::string text;
  for (const Choice& list : lists) {
    if (list.table != table.name) continue;
    text += line(list.entry.name, list.entry);
    std::erase_if(table.keys, [&](const Key& key) { return key.name == list.entry.name; });
  }
  text += lines(table.keys);
  return text.empty() ? text : fmt::format("\n[{}]\n{}", table.name, text);
}

std::string alternative_text(const Alternative& alternative) {
  std::string text = "\n[[compare]]\n";
  if (!alternative.name.empty()) text += "name = " + toml_text(Scalar(alternative.name)) + "\n";
  for (const Choice& choice : alternative.choices)
    text += line(qualified(choice.table, choice.entry.name), choice.entry);
  return text;
}

}  // namespace

std::string recipe_text(Recipe recipe) {
  std::string text = fmt::format("{}seed = {}\n", lines(recipe.keys()), recipe.settings.seed);
  text += "\n[target]\n" + lines(recipe.target.keys());
  for (InputRecipe& predictor : recipe.predictors) {
    text += "\n[[predictor]]\n" + lines(predictor.keys());
    for (BoxRecipe& box : predictor.boxes) text += "\n[[predictor.box]]\n" + lines(box.keys());
  }
  for (GuidanceRecipe& table : recipe.guidance) text += "\n[[guidance]]\n" + lines(table.keys());
  for (InputRecipe& table : recipe.simulations) text += "\n[[simulation]]\n" + lines(table.keys());
  for (BoxRecipe& index : recipe.indices) text += "\n[[index]]\n" + lines(index.keys());

  // The table that has no say in this kind of task is left out, unless the recipe changed it.
  const std::string idle = recipe.target.season.empty() ? "seasonal" : "transform";
  Settings defaults;
  const std::vector<SettingsTable> tables = settings_tables(recipe.settings), blank = settings_tables(defaults);
  for (size_t i = 0; i < tables.size(); ++i) {
    const std::string table = settings_text(tables[i], recipe.lists);
    const bool searches = tables[i].name != "search" || !recipe.settings.search.method.empty();
    if ((searches && tables[i].name != idle) || table != settings_text(blank[i], {})) text += table;
  }
  if (recipe.bulletin != BulletinRecipe()) text += "\n[bulletin]\n" + lines(recipe.bulletin.keys());
  for (const Alternative& alternative : recipe.alternatives) text += alternative_text(alternative);
  return text;
}

std::string public_recipe_text(Recipe recipe) {
  std::vector<io::Source*> sources = recipe.sources();
  for (InputRecipe& table : recipe.simulations) sources.push_back(&table.source);
  recipe.settings.model.start_from = io::public_url(recipe.settings.model.start_from, io::hidden_mark);
  for (io::Source* source : sources) {
    for (std::string& file : source->files) file = io::public_url(file, io::hidden_mark);
    source->mask = io::public_url(source->mask, io::hidden_mark);
  }
  return recipe_text(std::move(recipe));
}

}  // namespace eofcast::app
