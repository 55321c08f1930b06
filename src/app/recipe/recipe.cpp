#include "app/recipe/recipe.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/recipe/binding.hpp"
#include "core/error.hpp"

namespace eofcast::app {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_of(const Keys& keys) {
  std::vector<std::string> names;
  for (const Key& key : keys) names.push_back(key.name);
  return names;
}

/// Where a key of exactly this name belongs, if anywhere.
std::string home_of(const std::string& name) {
  Recipe blank;
  if (name == "seed" || std::ranges::count(names_of(blank.keys()), name) > 0) return "at the top, before any table";
  std::vector<SettingsTable> tables = settings_tables(blank.settings);
  tables.push_back({"target", blank.target.keys()});
  for (const SettingsTable& table : tables)
    if (std::ranges::count(names_of(table.keys), name) > 0) return "in [" + table.name + "]";
  return {};
}

const Key& find_key(const Keys& keys, const Entry& entry, const std::string& table) {
  const auto found = std::ranges::find(keys, entry.name, &Key::name);
  if (found != keys.end()) return *found;
  std::vector<std::string> names = names_of(keys);
  if (table.empty()) names.emplace_back("seed");
  const std::string home = home_of(entry.name);
  throw UsageError(
      "{}: unknown key {}. {}", entry.origin, qualified(table, entry.name),
      home.empty() ? "Did you mean " + qualified(table, nearest(entry.name, names)) + "?" : "It belongs " + home);
}

[[noreturn]] void unknown_table(const std::string& name, const std::string& origin, std::vector<std::string> known) {
  Settings blank;
  for (const SettingsTable& table : settings_tables(blank)) known.push_back(table.name);
  throw UsageError("{}: unknown table [{}]. Did you mean [{}]?", origin, name, nearest(name, known));
}

void refuse_nesting(const Section& child, const std::string& table) {
  throw UsageError("{}: [{}] cannot hold a table named {}", child.origin, table, child.name);
}

void assign_all(const Section& section, const Keys& keys, const std::string& table) {
  for (const Entry& entry : section.entries) assign(find_key(keys, entry, table), entry, table);
}

Keys table_keys(const Choice& choice, Settings& settings) {
  for (SettingsTable& table : settings_tables(settings))
    if (table.name == choice.table) return std::move(table.keys);
  unknown_table(choice.table, choice.entry.origin, {});
}

/// Where a key was given, which may be `--set`; or else where its table was.
const std::string& origin_of(const Section& section, const std::string& key) {
  const auto found = std::ranges::find(section.entries, key, &Entry::name);
  return found == section.entries.end() ? section.origin : found->origin;
}

/// Dates are read in the data's calendar, which is not known yet. Between them, these two hold every date.
void check_date(const std::string& text, const std::string& key, const std::string& origin) {
  if (text.empty() || parse_period(text, Calendar::all_leap) || parse_period(text, Calendar::day360)) return;
  throw UsageError(R"({}: {} must be a date such as "1990", "1999-12" or "2009-12-31"; found "{}")", origin, key, text);
}

void check_bounds(const std::vector<double>& bounds, const std::string& key, const std::string& origin) {
  if (!bounds.empty() && bounds.size() != 2)
    throw UsageError("{}: {} must be two bounds, such as [-5, 5]; found {} numbers", origin, key, bounds.size());
}

void read_box(const Section& section, const std::string& table, std::vector<BoxRecipe>& boxes) {
  BoxRecipe box;
  assign_all(section, box.keys(), table);
  for (const Section& child : section.children) refuse_nesting(child, table);
  if (box.name.empty() || (box.latitude.empty() && box.longitude.empty()))
    throw UsageError("{}: [[{}]] needs a name, and a latitude, a longitude or both", section.origin, table);
  check_bounds(box.latitude, table + ".latitude", origin_of(section, "latitude"));
  check_bounds(box.longitude, table + ".longitude", origin_of(section, "longitude"));
  if (box.name == "all" || std::ranges::count(boxes, box.name, &BoxRecipe::name) > 0)
    throw UsageError("{}: the name \"{}\" is taken; give this [[{}]] another", origin_of(section, "name"), box.name,
                     table);
  boxes.push_back(std::move(box));
}

InputRecipe read_input(const Section& section, const std::string& folder) {
  InputRecipe input;
  assign_all(section, input.keys(), section.name);
  for (const Section& child : section.children) {
    if (section.name != "predictor" || child.name != "box") refuse_nesting(child, section.name);
    read_box(child, "predictor.box", input.boxes);
  }
  io::Source& source = input.source;
  if (source.files.empty() || std::ranges::count(source.files, "") > 0)
    throw UsageError("{}: {}.files must name a path, a glob or a URL", origin_of(section, "files"), section.name);
  for (std::string& file : source.files) file = anchored(file, folder);
  if (!source.mask.empty()) source.mask = anchored(source.mask, folder);
  check_bounds(source.latitude, section.name + ".latitude", origin_of(section, "latitude"));
  check_bounds(source.longitude, section.name + ".longitude", origin_of(section, "longitude"));
  check_date(source.from, section.name + ".from", origin_of(section, "from"));
  check_date(source.until, section.name + ".until", origin_of(section, "until"));
  if (!input.season.empty() && !parse_season(input.season))
    throw UsageError(R"({}: {}.season must be months such as "Apr", "Dec-Feb" or "DJF"; found "{}")",
                     origin_of(section, "season"), section.name, input.season);
  if (input.statistic == "sum" && !source.average.empty())
    throw UsageError(R"({}: statistic = "sum" would add up the means that {}.average makes; leave average out)",
                     origin_of(section, "average"), section.name);
  return input;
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

/// A forecast that goes step by step has no season to sum over.
void refuse_idle_sum(const Section& section) {
  const auto entry = std::ranges::find(section.entries, "statistic", &Entry::name);
  if (entry == section.entries.end() || entry->values.front() != Scalar(std::string("sum"))) return;
  throw UsageError(R"({}: {}.statistic = "sum" needs a season to sum over; set target.season, or leave it out)",
                   entry->origin, section.name);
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

Keys BoxRecipe::keys() {
  return {{"name", &name}, {"latitude", &latitude, -90, 90}, {"longitude", &longitude, -360, 720}};
}

Box BoxRecipe::box() const {
  Box box;
  if (!latitude.empty()) std::tie(box.south, box.north) = std::minmax(latitude[0], latitude[1]);
  if (!longitude.empty()) std::tie(box.west, box.east) = std::pair(longitude[0], longitude[1]);
  return box;
}

Keys InputRecipe::keys() {
  Keys keys = source.keys();
  keys.push_back({"season", &season});
  keys.push_back(choice("statistic", &statistic, {"mean", "sum"}));
  return keys;
}

Keys Recipe::keys() { return {{"title", &title}, {"simulated", &simulated}, {"seeds", &seeds, 1, 100}}; }

std::vector<const InputRecipe*> Recipe::inputs() const {
  std::vector<const InputRecipe*> all = {&target};
  for (const InputRecipe& predictor : predictors) all.push_back(&predictor);
  return all;
}

std::vector<io::Source*> Recipe::sources() {
  std::vector<io::Source*> all = {&target.source};
  for (InputRecipe& predictor : predictors) all.push_back(&predictor.source);
  return all;
}

std::vector<SettingsTable> settings_tables(Settings& settings) {
  return {{"forecast", settings.forecast.keys()},   {"hindcast", settings.hindcast.keys()},
          {"transform", settings.transform.keys()}, {"model", settings.model.keys()},
          {"seasonal", settings.seasonal.keys()},   {"search", settings.search.keys()},
          {"verify", settings.verify.keys()}};
}

bool may_compare(const std::string& table) { return table == "model" || table == "seasonal" || table == "transform"; }

void apply_choice(const Choice& choice, Settings& settings) { apply_first(choice, settings); }

Recipe recipe_of(const Section& document, const std::string& folder) {
  Recipe recipe;
  read_top(document, recipe);
  const std::vector<SettingsTable> tables = settings_tables(recipe.settings);
  std::set<std::string> seen;
  for (const Section& section : document.children) {
    if (section.name == "predictor")
      recipe.predictors.push_back(read_input(section, folder));
    else if (section.name == "index")
      read_box(section, "index", recipe.indices);
    else if (section.name == "compare")
      recipe.alternatives.push_back(read_alternative(section));
    else if (!seen.insert(section.name).second)
      throw UsageError("{}: a recipe has one [{}] table; found a second", section.origin, section.name);
    else if (section.name == "target")
      recipe.target = read_input(section, folder);
    else if (std::ranges::count(tables, section.name, &SettingsTable::name) > 0)
      read_settings(section, recipe);
    else
      unknown_table(section.name, section.origin, {"target", "predictor", "index", "compare"});
  }
  if (!seen.contains("target")) throw UsageError("{}: the recipe needs a [target] table with files", document.origin);
  if (recipe.target.season.empty()) std::ranges::for_each(document.children, refuse_idle_sum);
  return recipe;
}

std::string anchored(const std::string& pattern, const std::string& folder) {
  if (pattern.find("://") != std::string::npos || pattern.starts_with('/') || pattern.starts_with("~/")) return pattern;
  fs::path start = fs::weakly_canonical(fs::absolute(folder));
  // Only leading ".." steps can be folded away: a later one may follow a symbolic link.
  std::string rest = pattern;
  for (; rest.starts_with("../"); rest.erase(0, 3)) start = start.parent_path();
  if (rest.starts_with("./")) rest.erase(0, 2);
  return start / rest;
}

}  // namespace eofcast::app
