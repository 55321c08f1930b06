#include "app/outlooks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/inputs.hpp"
#include "core/error.hpp"

namespace eofcast::app {
namespace {

/// The entries that list several seasons: the target's, or else those of the predictors and the guidance.
std::vector<Entry*> listed_seasons(Section& document, bool of_target) {
  std::vector<Entry*> lists;
  for (Section& table : document.children) {
    if (of_target ? table.name != "target" : table.name != "predictor" && table.name != "guidance") continue;
    for (Entry& entry : table.entries)
      if (entry.list && !entry.values.empty() && entry.name == (table.name == "guidance" ? "start_month" : "season"))
        lists.push_back(&entry);
  }
  return lists;
}

size_t common_length(const std::vector<Entry*>& lists) {
  for (const Entry* list : lists)
    if (list->values.size() != lists.front()->values.size())
      throw UsageError("{}: the lists of lead times go together, so expected {} values of {}, found {}", list->origin,
                       lists.front()->values.size(), list->name, list->values.size());
  return lists.empty() ? 1 : lists.front()->values.size();
}

void keep_only(size_t position, const std::vector<Entry*>& lists) {
  for (Entry* list : lists) *list = {list->name, {list->values[position]}, false, list->origin};
}

/// The months that a recipe forecasts from, each once.
std::vector<std::string> months_forecast_from(const Recipe& recipe) {
  std::vector<std::string> months;
  const auto add = [&](std::optional<Season> season) {
    if (season && std::ranges::count(months, describe(*season)) == 0) months.push_back(describe(*season));
  };
  for (const InputRecipe& predictor : recipe.predictors) add(parse_season(predictor.season));
  for (const GuidanceRecipe& table : recipe.guidance)
    if (const std::optional<int> month = table.month()) add(Season{*month, 1});
  return months;
}

}  // namespace

std::vector<OutlookRecipe> outlooks_from_paths(const std::vector<std::string>& paths,
                                               const std::vector<std::string>& overrides) {
  Section document = document_from_paths(paths, overrides);
  const size_t seasons = common_length(listed_seasons(document, true)),
               leads = common_length(listed_seasons(document, false));
  std::vector<OutlookRecipe> outlooks;
  for (size_t i = 0; i < seasons * leads; ++i) {
    Section own = document;
    keep_only(i / leads, listed_seasons(own, true));
    keep_only(i % leads, listed_seasons(own, false));
    OutlookRecipe outlook{recipe_of(own, folder_of_paths(paths))};
    const std::optional<Season> season = parse_season(outlook.recipe.target.season);
    if (!season && seasons * leads > 1)
      throw UsageError("{}: a list of seasons or lead times needs a season to forecast; set target.season",
                       document.origin);
    const std::vector<std::string> months = months_forecast_from(outlook.recipe);
    outlook.lead = months.empty() ? "the latest data" : fmt::to_string(fmt::join(months, " and "));
    outlook.folder =
        describe(season.value_or(Season{})) + (leads > 1 ? fmt::format("_from_{}", fmt::join(months, "_")) : "");
    if (std::ranges::count(outlooks, outlook.folder, &OutlookRecipe::folder) > 0)
      throw UsageError("{}: the outlook {} is listed twice; remove one", document.origin, outlook.folder);
    outlooks.push_back(std::move(outlook));
  }
  return outlooks;
}

}  // namespace eofcast::app
