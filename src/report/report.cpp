#include "report/report.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "report/assets.hpp"
#include "report/labels.hpp"
#include "report/page_data.hpp"
#include "report/page_shell.hpp"

namespace eofcast {
namespace {

using namespace report;

Facts report_facts(const ReportInput& input) {
  Facts list;
  const auto add = [&](const char* name, const std::string& value) { list.emplace_back(name, value); };
  const auto add_span = [&](const char* name, Instant first, Instant last) {
    const Input& target = input.task.target;
    add(name, valid_label(first, target) + (first == last ? "" : " to " + valid_label(last, target)));
  };
  const Series& series = input.task.target.series;
  const Variable variable = forecast_variable(input.task.target);
  const size_t places = series.space.size();
  add("Variable", variable_label(variable) + (variable.units.empty() ? "" : " (" + variable.units + ")"));
  if (!series.space.shape.empty())
    add("Points", fmt::to_string(fmt::join(series.space.shape, " × ")));
  else if (places > 1)
    add("Places", fmt::format("{} {}", places, series.space.is_grid() ? "grid cells" : "series"));
  add("Model", input.verification.model);
  if (input.forecast != nullptr)
    add_span("Forecast for", input.forecast->valid_time.front(), input.forecast->valid_time.back());
  if (input.forecast != nullptr && !input.forecast->normal_period.empty())
    add("Normal", period_label(input.forecast->normal_period));
  const auto verified = input.verification.valid_time.flat();
  if (!verified.empty()) add_span("Verified on", verified.front(), verified.back());
  return list;
}

Slots fixed_slots(const ReportInput& input) {
  Slots slots = common_slots(input);
  slots.set("verdict", clipped(input.verification.verdict, 2000));
  const Verification& scores = input.verification;
  slots.set("skilful", scores.skilful && !(scores.score(scores.model, "all", 0, "skill_persistence_upper") < 0));
  slots.set("facts", slots_of(report_facts(input)));
  slots.set("hindcast_only", input.forecast == nullptr);
  slots.set("no_forecast", clipped(input.no_forecast, 5000));
  slots.set("scoring", Vocabulary::of(input.task.target.series).scoring);
  slots.set("has_exhibits", !input.exhibits.empty());
  slots.set("has_recipe", !input.recipe.empty());
  slots.set("recipe", clipped(input.recipe, 200'000));
  slots.set("script", std::string(page_script) + report_script);
  return slots;
}

}  // namespace

std::string render_report(const ReportInput& input) {
  return render_page(page_template, fixed_slots(input),
                     [&](Slots& slots, Detail detail) { slots.set("data", script_text(page_data(input, detail))); });
}

}  // namespace eofcast
