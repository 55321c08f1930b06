#include "app/recipe/variants.hpp"

#include <algorithm>

#include "app/recipe/binding.hpp"
#include "core/error.hpp"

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

/// The kind, and the value of every key that differs somewhere in the comparison.
std::string label_of(Settings settings, const std::vector<Choice>& varied) {
  const std::vector<SettingsTable> tables = settings_tables(settings);
  std::vector<std::string> words = {"kind=" + settings.model.kind};
  for (const Choice& choice : varied) {
    const std::optional<Entry> value = current_value(*find_key(tables, choice));
    if (!value) continue;
    std::string word = qualified(choice.table == "model" ? "" : choice.table, value->name) + "=" + toml_text(*value);
    std::erase_if(word, [](char c) { return c == '"' || c == ' '; });
    if (std::ranges::count(words, word) == 0) words.push_back(word);
  }
  return joined(words, " ");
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
      std::string label = label_of(settings, varied);
      if (!name.empty()) label = fmt::format("{} ({})", name, label);
      if (std::ranges::count(variants, label, &Variant::label) == 0) variants.push_back({label, settings});
    }
  };
  add(recipe.lists, {});
  for (const Alternative& alternative : recipe.alternatives) add(alternative.choices, alternative.name);
  return variants;
}

}  // namespace eofcast::app
