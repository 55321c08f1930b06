#include "app/observing_recipe.hpp"

#include <algorithm>
#include <filesystem>

#include "app/inputs.hpp"
#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/text.hpp"

namespace eofcast::app {
namespace {

Recipe with_requested_keys(const Recipe& recipe, const VerifyRequest& request, const io::ForecastSource& file,
                           const std::string& shown_as) {
  Section document = parse_document(recipe_text(recipe), shown_as);
  for (const std::string& assignment : request.overrides) {
    const std::string key = assignment.substr(0, assignment.find('=')), table = key.substr(0, key.find('.'));
    const bool relabels = (key == "target.season" && file.layout().season) ||
                          (key == "target.statistic" && !file.attribute("season_statistic").empty());
    if (relabels || !io::is_one_of(table, {"target", "verify", "index", "bulletin", "title", "simulated"}))
      throw UsageError(
          "--set {}: that is settled by the forecasts; verify takes the reading keys of target, "
          "verify.tolerance, index boxes and the keys of bulletin",
          key);
    if (table == "bulletin" && request.out.empty()) throw UsageError("--set {} has no effect without --out", key);
    apply_override(assignment, document);
  }
  return recipe_of(document, ".");
}

bool holds_stations(io::Source source, const std::string& variable, Monitor& monitor) {
  source.files.resize(1);
  for (const std::vector<std::string>& names : {source.variable, {variable}}) {
    source.variable = names;
    try {
      if (io::file_kind(source.files.front()) == io::FileKind::table) return true;
      return !io::read_series(source, {.last_rows = 3}, monitor).space.is_grid();
    } catch (const Error&) {
      // Reading them in earnest will say what is wrong.
      monitor.check();
    }
  }
  return false;
}

}  // namespace

Recipe observing_recipe(const VerifyRequest& request, const io::ForecastSource& file,
                        const std::vector<std::string>& observations, const std::string& shown_as, Monitor& monitor) {
  const io::ForecastLayout& layout = file.layout();
  const bool is_ours = !file.attribute("eofcast_version").empty() && !file.attribute("recipe").empty();
  const Recipe own = is_ours ? recipe_of(parse_document(file.attribute("recipe"), shown_as), "/") : Recipe();
  Recipe recipe{.title = own.title, .simulated = own.simulated, .settings = own.settings, .bulletin = own.bulletin};
  // The shapes of a run on another machine are no reason to give no scores.
  for (const std::string& path : {own.bulletin.districts, own.bulletin.borders})
    if (path.starts_with('/') && !std::filesystem::exists(path))
      recipe.bulletin = {.issuer = own.bulletin.issuer, .borders = own.bulletin.borders.empty() ? "" : "none"};
  recipe.bulletin.remarks.clear();
  recipe.target = {.season = layout.season ? describe(*layout.season) : "",
                   .statistic = describe(layout.statistic),
                   .rain = own.target.rain};
  io::Source& source = recipe.target.source;
  source.files = observations;
  if (layout.space.is_grid()) {
    Recipe plain = with_requested_keys(recipe, request, file, shown_as);
    if (holds_stations(plain.target.source, layout.variable.name, monitor)) return plain;
  }
  if (is_ours) {
    recipe.indices = own.indices;
    source = own.target.source;
    source.files = observations;
    source.until.clear();
    // Without the mask, land would count as places that were not forecast.
    if (!std::filesystem::exists(source.mask)) forget_run_limits(source);
  } else if (layout.space.is_grid() && !layout.space.grid.curvilinear()) {
    const auto [south, north] = std::ranges::minmax(layout.space.grid.y.values);
    source.latitude = {south, north};
  }
  return with_requested_keys(recipe, request, file, shown_as);
}

}  // namespace eofcast::app
