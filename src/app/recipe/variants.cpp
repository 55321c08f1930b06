#include "app/recipe/variants.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "app/recipe/binding.hpp"
#include "core/error.hpp"
#include "io/text.hpp"
#include "learn/kinds.hpp"

namespace eofcast::app {
namespace {

constexpr size_t most_variants = 1000;

const Key* find_key(const std::vector<SettingsTable>& tables, const Choice& choice) {
  const Keys& keys = std::ranges::find(tables, choice.table, &SettingsTable::name)->keys;
  return &*std::ranges::find(keys, choice.entry.name, &Key::name);
}

/// The entries that a choice stands for: one for each value to compare, or else itself.
std::vector<Entry> options_of(const Choice& choice) {
  Settings blank;
  if (!choice.entry.list || holds_list(*find_key(settings_tables(blank), choice))) return {choice.entry};
  std::vector<Entry> options;
  for (const Scalar& value : choice.entry.values)
    options.push_back({choice.entry.name, {value}, false, choice.entry.origin});
  return options;
}

std::vector<Settings> combinations(const Settings& start, const std::vector<Choice>& choices) {
  std::vector<Settings> all = {start};
  for (const Choice& choice : choices) {
    const std::vector<Entry> options = options_of(choice);
    if (all.size() * options.size() > most_variants)
      throw UsageError("{}: the lists make more than {} combinations; shorten them, or use [[compare]] tables",
                       choice.entry.origin, most_variants);
    std::vector<Settings> longer;
    for (const Settings& settings : all)
      for (const Entry& option : options) apply_choice({choice.table, option}, longer.emplace_back(settings));
    all = std::move(longer);
  }
  return all;
}

std::string kind_in_words(const std::string& kind) {
  const std::map<std::string, std::string> names{{"auto", "Blend"},
                                                 {"climatology", "Climatology as a model"},
                                                 {"persistence", "Persistence as a model"},
                                                 {"damped-persistence", "Damped persistence"},
                                                 {"lim", "Linear inverse model"},
                                                 {"ridge", "Ridge regression"},
                                                 {"stepwise", "Stepwise regression"},
                                                 {"ga-mlp", "Evolved network"}};
  std::string initials = kind;
  for (char& letter : initials) letter = static_cast<char>(std::toupper(letter));
  return names.contains(kind) ? names.at(kind) : initials;
}

/// "3 layers", "window 15", "no anneal".
std::string key_in_words(const std::string& table, const Entry& entry) {
  std::string name = entry.name, value = toml_text(entry);
  std::erase(value, '"');
  std::ranges::replace(name, '_', ' ');
  if (table == "search" || table == "forecast") name = table + " " + name;
  if (name == "refit every" && value == "0") return "one fit";
  if (value == "true" || value == "false") return value == "true" ? name : "no " + name;
  if (!io::is_one_of(name, {"layers", "units", "blocks", "modes", "members", "epochs", "predictors"}))
    return name + " " + value;
  return value + " " + name.substr(0, name.size() - (value == "1" ? 1 : 0));
}

/// The kind, the keys that the recipe lists values for, and those of the `varied` that differ from its first variant.
std::string label_of(Settings settings, const Recipe& recipe, const std::vector<Choice>& varied) {
  Settings first = recipe.settings;
  const std::vector<SettingsTable> tables = settings_tables(settings), first_tables = settings_tables(first);
  std::vector<std::string> words = {kind_in_words(settings.model.kind)};
  const bool seasonal = !recipe.target.season.empty();
  for (size_t i = 0; i < varied.size(); ++i) {
    const Choice& choice = varied[i];
    const std::optional<Entry> value = current_value(*find_key(tables, choice)),
                               usual = current_value(*find_key(first_tables, choice));
    if (!value || (choice.table == "model" && value->name == "kind")) continue;
    if (i >= recipe.lists.size() && usual && usual->values == value->values) continue;
    // A key that the kind has inherited, and does not read, says nothing of it.
    if (may_compare(choice.table) && settings.model.kind != first.model.kind &&
        !reads_key(settings.model, seasonal, false, value->name) && usual && usual->values == value->values)
      continue;
    if (const std::string word = key_in_words(choice.table, *value); std::ranges::count(words, word) == 0)
      words.push_back(word);
  }
  return joined(words, ", ");
}

}  // namespace

std::vector<Variant> variants_of(const Recipe& recipe) {
  std::vector<Choice> varied = recipe.lists;
  for (const Alternative& alternative : recipe.alternatives)
    varied.insert(varied.end(), alternative.choices.begin(), alternative.choices.end());

  std::vector<Variant> variants;
  const auto add = [&](const std::vector<Choice>& choices, const std::string& name) {
    const std::vector<Settings> group = combinations(recipe.settings, choices);
    for (const Settings& settings : group) {
      std::string label = label_of(settings, recipe, varied);
      if (!name.empty()) label = fmt::format("{} ({})", name, label);
      if (std::ranges::count(variants, label, &Variant::label) == 0) variants.push_back({label, settings});
    }
  };
  add(recipe.lists, {});
  for (const Alternative& alternative : recipe.alternatives) add(alternative.choices, alternative.name);
  return variants;
}

}  // namespace eofcast::app
