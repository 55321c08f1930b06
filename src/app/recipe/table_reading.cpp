#include "app/recipe/table_reading.hpp"

#include <algorithm>

#include "app/recipe/binding.hpp"
#include "app/recipe/recipe.hpp"
#include "core/error.hpp"

namespace eofcast::app {
namespace {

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

}  // namespace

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

void unknown_table(const std::string& name, const std::string& origin, std::vector<std::string> known) {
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

}  // namespace eofcast::app
