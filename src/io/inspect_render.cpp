#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/inspect.hpp"

namespace eofcast::io {
namespace {

/// A file's own words must not move the cursor or break the layout.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

std::string paragraph(const VariableSummary& variable) {
  std::string text = printable(variable.name);
  if (!variable.long_name.empty() && variable.long_name != variable.name) text += ": " + printable(variable.long_name);
  if (!variable.units.empty()) text += " [" + printable(variable.units) + "]";
  text += '\n';
  const auto line = [&](std::string_view label, const std::string& content) {
    if (!content.empty()) text += fmt::format("  {:<9}{}\n", label, printable(content));
  };
  if (variable.steps == 1) line("time", fmt::format("1 step, {}; {} calendar", variable.first, variable.calendar));
  if (variable.steps > 1)
    line("time", fmt::format("{} steps ({}), {} to {}; {} calendar", variable.steps, variable.time_step, variable.first,
                             variable.last, variable.calendar));
  if (!variable.grid.empty()) line("places", fmt::format("{}; {} with data", variable.grid, variable.locations));
  line("levels", variable.levels);
  if (variable.locations > 0)
    line("values", fmt::format("mean {:.7g}, from {:.6g} to {:.6g}", variable.mean, variable.least, variable.most));
  for (const std::string& note : variable.notes) line("note", note);
  for (const std::string& problem : variable.problems) line("problem", problem);
  for (const std::string& key : variable.recipe) line(&key == variable.recipe.data() ? "recipe" : "", key);
  return text;
}

}  // namespace

std::string inspection_text(const std::vector<VariableSummary>& variables) {
  std::string text;
  for (const VariableSummary& variable : variables) text += (text.empty() ? "" : "\n") + paragraph(variable);
  return text;
}

std::string inspection_json(const std::vector<VariableSummary>& variables) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json list = Json::array();
  for (const VariableSummary& variable : variables) {
    Json& entry = list.emplace_back();
    entry["name"] = variable.name;
    entry["units"] = variable.units;
    entry["steps"] = variable.steps;
    entry["first"] = or_null(variable.first);
    entry["last"] = or_null(variable.last);
    entry["locations"] = variable.locations;
    entry["mean"] = variable.mean;
    entry["min"] = variable.least;
    entry["max"] = variable.most;
    entry["long_name"] = variable.long_name;
    entry["time_step"] = variable.time_step;
    entry["gaps"] = variable.gaps;
    entry["calendar"] = variable.calendar;
    entry["grid"] = variable.grid;
    entry["levels"] = variable.levels;
    entry["notes"] = variable.notes;
    entry["problems"] = variable.problems;
    entry["recipe"] = variable.recipe;
  }
  Json document;
  document["variables"] = std::move(list);
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace eofcast::io
