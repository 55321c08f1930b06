#include "app/stored_recipe.hpp"

#include <algorithm>

#include "app/inputs.hpp"
#include "core/error.hpp"

namespace eofcast::app {
namespace {

/// The keys that say what an input is, rather than where it lies and how it is written.
void refuse_relabelling(const InputRecipe& stored, const InputRecipe& asked, size_t position) {
  const auto months = [](const InputRecipe& input) {
    const std::optional<Season> season = parse_season(input.season);
    return season ? describe(*season) : "";
  };
  const auto same_box = [](const BoxRecipe& a, const BoxRecipe& b) {
    return a.name == b.name && a.latitude == b.latitude && a.longitude == b.longitude;
  };
  const std::pair<const char*, bool> kept[] = {
      {"season", months(stored) == months(asked)},
      {"statistic", stored.statistic == asked.statistic && stored.rain.rules() == asked.rain.rules()},
      {"level", !stored.source.level || !asked.source.level || stored.source.level == asked.source.level},
      {"known_ahead", stored.known_ahead.value_or(false) == asked.known_ahead.value_or(false)},
      {"box", std::ranges::equal(stored.boxes, asked.boxes, same_box)}};
  for (const auto& [key, same] : kept)
    if (!same)
      throw UsageError("--set: the model was fitted to another {} of the {}; run its recipe again to change that", key,
                       input_label(position));
}

void refuse_relabelling(const GuidanceRecipe& stored, const GuidanceRecipe& asked, size_t number) {
  const std::pair<const char*, bool> kept[] = {
      {"name", stored.name == asked.name},
      {"start_month", stored.month() == asked.month()},
      {"units", stored.source.units.empty() || stored.source.units == asked.source.units},
      {"level", !stored.source.level || !asked.source.level || stored.source.level == asked.source.level}};
  for (const auto& [key, same] : kept)
    if (!same)
      throw UsageError("--set: the model was fitted with another guidance.{}.{}; run its recipe again to change that",
                       number, key);
}

}  // namespace

Recipe recipe_to_operate(const StoredModel& model, const ModelRequest& request, Monitor& monitor) {
  Recipe stored = recipe_of(parse_document(model.recipe, request.model), "/");
  if (const std::string& end = stored.target.source.until; !end.empty())
    monitor.say(fmt::format("The run read the target until {}; this reads all that there is", end));
  forget_run_limits(stored.target.source);
  for (InputRecipe& predictor : stored.predictors) forget_run_limits(predictor.source);
  for (GuidanceRecipe& table : stored.guidance) table.source.until.clear();
  Section document = parse_document(recipe_text(stored), request.model);
  for (const std::string& assignment : request.overrides) {
    if (!assignment.starts_with("target.") && !assignment.starts_with("predictor.") &&
        !assignment.starts_with("guidance.") && !assignment.starts_with("bulletin.") &&
        !assignment.starts_with("title="))
      throw UsageError(
          "--set {}: a stored model takes only keys of target, predictor, guidance and bulletin; run its recipe again "
          "to "
          "change the others",
          assignment.substr(0, assignment.find('=')));
    apply_override(assignment, document);
  }
  Recipe recipe = recipe_of(document, "/");
  if (recipe.inputs().size() != model.inputs.size() || recipe.guidance.size() != stored.guidance.size())
    throw UsageError("--set cannot add a predictor or guidance to a stored model; run its recipe again");
  for (size_t position = 0; position < model.inputs.size(); ++position)
    refuse_relabelling(*stored.inputs()[position], *recipe.inputs()[position], position);
  for (size_t i = 0; i < stored.guidance.size(); ++i) refuse_relabelling(stored.guidance[i], recipe.guidance[i], i + 1);
  return recipe;
}

}  // namespace eofcast::app
