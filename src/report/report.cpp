#include "report/report.hpp"

#include <fmt/core.h>

#include <kainjow/mustache.hpp>

#include "report/assets.hpp"
#include "report/labels.hpp"
#include "report/page_data.hpp"

namespace eofcast {
namespace {

using namespace report;
using Slots = kainjow::mustache::data;

constexpr size_t most_bytes = 9'500'000, most_notes = 200;

/// Coastlines would only mislead on a simulated ocean.
bool needs_coastlines(const ReportInput& input) {
  const auto on_globe = [](const Exhibit& exhibit) {
    const auto* maps = std::get_if<Maps>(&exhibit.content);
    return maps != nullptr && !maps->space.latitude.empty();
  };
  return !input.simulated &&
         (!input.task.target.series.space.latitude.empty() || std::ranges::any_of(input.exhibits, on_globe));
}

Slots facts(const ReportInput& input) {
  Slots list(Slots::type::list);
  const auto add = [&](const char* name, const std::string& value) {
    Slots fact("name", name);
    fact.set("value", clipped(value));
    list.push_back(fact);
  };
  const auto add_span = [&](const char* name, Instant first, Instant last) {
    const Input& target = input.task.target;
    add(name, valid_label(first, target) + (first == last ? "" : " to " + valid_label(last, target)));
  };
  const Series& series = input.task.target.series;
  const Variable variable = forecast_variable(input.task.target);
  const size_t places = series.space.size();
  add("Variable", variable_label(variable) + (variable.units.empty() ? "" : " (" + variable.units + ")"));
  if (places > 1) add("Places", fmt::format("{} {}", places, series.space.is_grid() ? "grid cells" : "series"));
  add("Model", input.verification.model);
  if (input.forecast != nullptr)
    add_span("Forecast for", input.forecast->valid_time.front(), input.forecast->valid_time.back());
  const auto verified = input.verification.valid_time.flat();
  if (!verified.empty()) add_span("Verified on", verified.front(), verified.back());
  return list;
}

Slots notes(const std::vector<std::string>& all) {
  Slots list(Slots::type::list);
  for (size_t i = 0; i < std::min(all.size(), most_notes); ++i) list.push_back(clipped(all[i], 2000));
  if (all.size() > most_notes) list.push_back(fmt::format("{} more notes are left out.", all.size() - most_notes));
  return list;
}

Slots fixed_slots(const ReportInput& input) {
  Slots slots;
  slots.set("title", clipped(input.title));
  slots.set("simulated", input.simulated);
  slots.set("verdict", clipped(input.verification.verdict, 2000));
  const Verification& scores = input.verification;
  slots.set("skilful", scores.skilful && !(scores.score(scores.model, "all", 0, "skill_persistence_upper") < 0));
  slots.set("facts", facts(input));
  slots.set("hindcast_only", input.forecast == nullptr);
  slots.set("no_forecast", clipped(input.no_forecast, 5000));
  slots.set("has_exhibits", !input.exhibits.empty());
  slots.set("notes", notes(input.notes));
  slots.set("has_notes", !input.notes.empty());
  slots.set("recipe", clipped(input.recipe, 200'000));
  slots.set("version", clipped(input.version));
  slots.set("notices", notices);
  slots.set("style", page_style);
  slots.set("d3", d3_script);
  slots.set("coastlines", needs_coastlines(input) ? coastlines : "[]");
  slots.set("script", page_script);
  return slots;
}

}  // namespace

std::string render_report(const ReportInput& input) {
  kainjow::mustache::mustache page(page_template);
  Slots slots = fixed_slots(input);
  for (Detail detail;; detail.scale *= 0.6) {
    slots.set("data", page_data(input, detail));
    if (std::string html = page.render(slots); html.size() <= most_bytes) return html;
  }
}

}  // namespace eofcast
