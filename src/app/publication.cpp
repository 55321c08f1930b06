#include "app/publication.hpp"

#include <algorithm>

#include "app/provenance.hpp"
#include "core/error.hpp"
#include "io/shapes/shapes.hpp"
#include "report/labels.hpp"
#include "study/normals_fit.hpp"
#include "transform/areas.hpp"
#include "transform/normal_period.hpp"

namespace eofcast::app {

Publication::Publication(const Recipe& recipe, const Task& task, Monitor& monitor)
    : title_(recipe.title), simulated_(recipe.simulated), keys_(recipe.bulletin) {
  const Space& space = task.target.series.space;
  if (!task.target.series.time.dated() && keys_ != BulletinRecipe())
    throw UsageError("[bulletin] has no effect on snapshots, whose pages are reports; remove it");
  if (task.target.series.variable.name == "value") title_ = title_of(recipe, task);
  if (!keys_.mask.empty() && wants_heatwaves(task, recipe.settings.forecast))
    throw UsageError("bulletin.mask has no effect on a page of marine heatwaves; remove it");
  const auto read = [&](const char* key, const std::string& path, const io::ShapeChoice& choice) {
    if (space.latitude.empty())
      throw UsageError("bulletin.{} has no effect, since the target's places have no latitude and longitude; remove it",
                       key);
    files_.push_back(io::resolve_files({.files = {path}}, {}, monitor).front());
    io::ShapeSet set = io::read_shapes(files_.back(), choice);
    if (!set.credit.empty()) boundaries_.credit = set.credit;
    for (const std::string& note : set.notes) monitor.say(notes_.emplace_back(note));
    return std::move(set.shapes);
  };
  if (keys_.borders == "none") boundaries_.borders.emplace();
  if (names_shapes("borders", keys_.borders))
    boundaries_.borders = read("borders", keys_.borders, {.country = keys_.country});
  if (keys_.districts.empty()) return;
  boundaries_.districts = read("districts", keys_.districts, {true, keys_.district_name, keys_.country});
  const auto is_empty = [&](const Shape& shape) { return areas_of({shape}, space).front().locations.empty(); };
  if (std::ranges::all_of(boundaries_.districts, is_empty)) {
    const Position corner = boundaries_.districts.front().lines.front().front();
    throw DataError(
        "{}: none of its districts holds any of the target's places; its first lies at longitude {:.1f}, latitude "
        "{:.1f}",
        files_.back(), corner.longitude, corner.latitude);
  }
}

Bulletin Publication::bulletin(const Task& task, const Forecast& forecast, const Verification& skill,
                               std::vector<std::string> notes) const {
  notes.insert(notes.end(), notes_.begin(), notes_.end());
  return {title_,   simulated_, keys_.issuer, keys_.remarks,    keys_.mask, task,
          forecast, skill,      boundaries_,  std::move(notes), version()};
}

std::string describe_forecasts(const Task& task, Instant first_valid, const Forecast& last) {
  const std::string from = report::valid_label(first_valid, task.target),
                    until = report::valid_label(last.valid_time.back(), task.target);
  return fmt::format("The forecast is for {}{}{}.", from, from == until ? "" : " to " + until,
                     last.normal_period.empty() ? "" : ", against the normal of " + last.normal_period);
}

std::string note_on_normal(const Recipe& recipe, const Forecast& forecast) {
  const std::optional<YearRange> years = parse_years(recipe.settings.forecast.normal);
  if (!years || forecast.normal_period == fmt::format("{}/{}", years->first, years->last)) return {};
  return fmt::format("The normal is of {}, which is as much of {}/{} as the model's record has.",
                     forecast.normal_period, years->first, years->last);
}

}  // namespace eofcast::app
