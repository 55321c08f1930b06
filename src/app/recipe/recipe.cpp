#include "app/recipe/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "io/text.hpp"
#include "learn/kinds.hpp"

namespace eofcast::app {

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

std::string anchored(const std::string& pattern, const std::string& folder) {
  if (pattern.find("://") != std::string::npos || pattern.starts_with('/') || pattern.starts_with("~/")) return pattern;
  std::filesystem::path start = std::filesystem::weakly_canonical(std::filesystem::absolute(folder));
  // Only leading ".." steps can be folded away: a later one may follow a symbolic link.
  std::string rest = pattern;
  for (; rest.starts_with("../"); rest.erase(0, 3)) start = start.parent_path();
  if (rest.starts_with("./")) rest.erase(0, 2);
  return start / rest;
}

}  // namespace eofcast::app
