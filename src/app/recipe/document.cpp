#include "app/recipe/document.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "core/error.hpp"

namespace eofcast::app {
namespace {

template <class Value>
std::string streamed(const Value& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

Scalar scalar_of(const toml::node& node, const Entry& entry) {
  if (const auto* value = node.as_boolean()) return value->get();
  if (const auto* value = node.as_integer()) return value->get();
  if (const auto* value = node.as_floating_point()) return value->get();
  if (const auto* value = node.as_string()) return value->get();
  if (const auto* value = node.as_date()) return streamed(value->get());
  if (const auto* value = node.as_date_time(); value && value->get().offset.value_or(toml::time_offset{}).minutes == 0)
    return streamed(value->get().date) + "T" + streamed(value->get().time);
  throw UsageError("{}: {} must be a number, a string, a date in UTC or a list of those; found a TOML {}", entry.origin,
                   entry.name, streamed(node.type()));
}

Entry entry_of(std::string name, const toml::node& node, std::string origin) {
  Entry entry{.name = std::move(name), .list = node.is_array(), .origin = std::move(origin)};
  if (entry.list)
    for (const toml::node& item : *node.as_array()) entry.values.push_back(scalar_of(item, entry));
  else
    entry.values.push_back(scalar_of(node, entry));
  return entry;
}

std::string place(const std::string& origin, const toml::source_region& source) {
  return fmt::format("{}, line {}", origin, source.begin.line);
}

Section section_of(const std::string& name, const toml::table& table, const std::string& origin) {
  // The parser sorts keys by name, while a comparison follows the order in which they were written.
  std::vector<std::pair<std::string, const toml::node*>> items;
  for (const auto& [key, node] : table) items.emplace_back(key.str(), &node);
  std::ranges::stable_sort(
      items, [](const auto& a, const auto& b) { return a.second->source().begin < b.second->source().begin; });

  Section section{.name = name, .origin = place(origin, table.source())};
  for (const auto& [key, node] : items) {
    if (node->is_table()) {
      section.children.push_back(section_of(key, *node->as_table(), origin));
    } else if (node->is_array_of_tables()) {
      for (const toml::node& item : *node->as_array())
        section.children.push_back(section_of(key, *item.as_table(), origin));
    } else {
      section.entries.push_back(entry_of(key, *node, place(origin, node->source())));
    }
  }
  return section;
}

/// A shell takes the quotes out of ["lim","ridge"].
std::vector<Scalar> bare_list(const std::string& inside) {
  std::vector<Scalar> values;
  std::istringstream text(inside);
  for (std::string item; std::getline(text >> std::ws, item, ',');)
    values.emplace_back(item.substr(0, item.find_last_not_of(' ') + 1));
  return values;
}

std::string quoted_text(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    const bool control = static_cast<unsigned char>(c) < ' ' || c == '\x7f';
    result += control ? fmt::format("\\u{:04X}", static_cast<int>(c)) : std::string(1, c);
  }
  return result + '"';
}

}  // namespace

void Section::set(Entry entry) {
  const auto found = std::ranges::find(entries, entry.name, &Entry::name);
  if (found == entries.end())
    entries.push_back(std::move(entry));
  else
    *found = std::move(entry);
}

Section parse_document(const std::string& text, const std::string& origin) {
  try {
    return section_of("", toml::parse(text), origin);
  } catch (const toml::parse_error& error) {
    throw UsageError("{}: {}. A recipe is TOML, saved as UTF-8, with text in straight quotes",
                     place(origin, error.source()), error.description());
  }
}

Entry parse_entry(std::string name, const std::string& text, const std::string& origin) {
  toml::table table;
  try {
    table = toml::parse("value = " + text);
  } catch (const toml::parse_error&) {
    table.clear();
  }
  if (table.size() == 1) return entry_of(std::move(name), *table.get("value"), origin);
  if (text.starts_with('[') && text.ends_with(']'))
    return {std::move(name), bare_list(text.substr(1, text.size() - 2)), true, origin};
  return {std::move(name), {text}, false, origin};
}

std::string toml_text(const Scalar& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return quoted_text(*text);
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  if (const auto* count = std::get_if<std::int64_t>(&value)) return std::to_string(*count);
  return std::get<bool>(value) ? "true" : "false";
}

std::string toml_text(const Entry& entry) {
  if (!entry.list) return toml_text(entry.values.front());
  std::string text;
  for (const Scalar& value : entry.values) text += (text.empty() ? "" : ", ") + toml_text(value);
  return "[" + text + "]";
}

}  // namespace eofcast::app
