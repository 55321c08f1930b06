#include "app/recipe/recipe.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/recipe/binding.hpp"
#include "core/error.hpp"
#include "io/text.hpp"
#include "learn/kinds.hpp"
#include "transform/normal_period.hpp"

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
  if (name == "known_ahead") return "in [[predictor]]";
  if (name == "delay" || name == "start_month") return "in [[guidance]]";
  tables.push_back({"target", blank.target.keys()});
  tables.push_back({"bulletin", blank.bulletin.keys()});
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
  if (text.empty() || parse_period(text, Calendar::all_leap) || parse_period(text, Calendar::day360) ||
      parse_period(text, Calendar::none))
    return;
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

void settle_source(io::Source& source, const Section& section, const std::string& folder) {
  if (source.files.empty() || std::ranges::count(source.files, "") > 0)
    throw UsageError("{}: {}.files must name a path, a glob or a URL", origin_of(section, "files"), section.name);
  for (std::string& file : source.files) file = anchored(file, folder);
  if (!source.mask.empty()) source.mask = anchored(source.mask, folder);
  check_bounds(source.latitude, section.name + ".latitude", origin_of(section, "latitude"));
  check_bounds(source.longitude, section.name + ".longitude", origin_of(section, "longitude"));
  check_date(source.from, section.name + ".from", origin_of(section, "from"));
  check_date(source.until, section.name + ".until", origin_of(section, "until"));
}

InputRecipe read_input(const Section& section, const std::string& folder) {
  InputRecipe input;
  assign_all(section, input.keys(), section.name);
  for (const Section& child : section.children) {
    if (section.name != "predictor" || child.name != "box") refuse_nesting(child, section.name);
    read_box(child, "predictor.box", input.boxes);
  }
  settle_source(input.source, section, folder);
  if (input.known_ahead.value_or(false) && section.name != "predictor")
    throw UsageError("{}: the {} cannot be known ahead; known_ahead belongs in [[predictor]]",
                     origin_of(section, "known_ahead"), section.name);
  if (!input.season.empty() && !parse_season(input.season))
    throw UsageError(R"({}: {}.season must be months such as "Apr", "Dec-Feb" or "DJF"; found "{}")",
                     origin_of(section, "season"), section.name, input.season);
  if (input.statistic != "mean" && !input.source.average.empty())
    throw UsageError(R"({}: statistic = "{}" would add up the means that {}.average makes; leave average out)",
                     origin_of(section, "average"), input.statistic, section.name);
  input.rain.check(parse_statistic(input.statistic), section);
  return input;
}

/// The target's other keys are accepted only at their defaults.
void refuse_idle_in_guidance(const Entry& entry, const Key& key) {
  const std::optional<Entry> usual = current_value(key);
  assign(key, entry, "guidance");
  const std::optional<Entry> given = current_value(key);
  if (!given || (usual && given->values == usual->values)) return;
  throw UsageError("{}: guidance.{} has no effect, since {}; remove it", entry.origin, entry.name,
                   entry.name == "known_ahead" ? "each forecast is known from its start"
                   : io::is_one_of(entry.name, {"average", "season", "statistic"})
                       ? "leads are brought to the target's steps or season"
                       : "it is for tables, and guidance comes as NetCDF, Zarr, GRIB or CPT");
}

void read_guidance(const Section& section, const std::string& folder, std::vector<GuidanceRecipe>& tables) {
  GuidanceRecipe table;
  InputRecipe record;
  const Keys keys = table.keys(), record_keys = record.keys();
  for (const Entry& entry : section.entries) {
    const auto other = std::ranges::find(record_keys, entry.name, &Key::name);
    if (other != record_keys.end() && std::ranges::count(keys, entry.name, &Key::name) == 0)
      refuse_idle_in_guidance(entry, *other);
    else
      assign(find_key(keys, entry, section.name), entry, section.name);
  }
  for (const Section& child : section.children) refuse_nesting(child, section.name);
  settle_source(table.source, section, folder);
  if (!table.start_month.empty() && !table.month())
    throw UsageError(R"({}: guidance.start_month must be a month such as "May" or 5; found "{}")",
                     origin_of(section, "start_month"), table.start_month);
  if (!table.name.empty() &&
      (is_reserved_name(table.name) || std::ranges::count(tables, table.name, &GuidanceRecipe::name) > 0))
    throw UsageError("{}: the name \"{}\" is taken; give this [[guidance]] another", origin_of(section, "name"),
                     table.name);
  tables.push_back(std::move(table));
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
  keys.push_back(choice("statistic", &statistic, statistic_names()));
  std::ranges::copy(rain.keys(), std::back_inserter(keys));
  keys.push_back({"known_ahead", &known_ahead});
  return keys;
}

Keys GuidanceRecipe::keys() {
  Keys keys{{"name", &name}};
  std::ranges::copy_if(source.keys(), std::back_inserter(keys), [](const Key& key) {
    return io::is_one_of(
        key.name, {"files", "variable", "level", "latitude", "longitude", "from", "until", "mask", "mask_variable",
                   "mask_keep", "missing", "coarsen", "units", "file_units", "calendar", "unpack", "encoding"});
  });
  keys.push_back({"delay", &delay, 0, 366});
  keys.push_back({"start_month", &start_month});
  return keys;
}

std::optional<int> GuidanceRecipe::month() const {
  if (const int number = io::to_count(start_month).value_or(0); number >= 1 && number <= 12) return number;
  const std::optional<Season> season = parse_season(start_month);
  return season && season->length == 1 ? std::optional(season->first_month) : std::nullopt;
}

bool is_reserved_name(const std::string& name) {
  return name == "climatology" || name == "persistence" || std::ranges::count(kind_names(), name) > 0;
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
  for (GuidanceRecipe& table : guidance) all.push_back(&table.source);
  return all;
}

std::string Recipe::table_of(size_t source) const {
  if (source == 0) return "target";
  return source <= predictors.size() ? fmt::format("predictor.{}", source)
                                     : fmt::format("guidance.{}", source - predictors.size());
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
