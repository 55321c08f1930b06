#include "app/recipe/data_tables.hpp"

#include <algorithm>

#include "app/recipe/binding.hpp"
#include "app/recipe/table_reading.hpp"
#include "core/error.hpp"
#include "io/text.hpp"

namespace eofcast::app {
namespace {

void check_bounds(const std::vector<double>& bounds, const std::string& key, const std::string& origin) {
  if (!bounds.empty() && bounds.size() != 2)
    throw UsageError("{}: {} must be two bounds, such as [-5, 5]; found {} numbers", origin, key, bounds.size());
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

}  // namespace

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

}  // namespace eofcast::app
