#include "app/snapshot_checks.hpp"

#include "core/error.hpp"

namespace eofcast::app {

void check_snapshots(const Recipe& recipe, const Task& task) {
  const TimeAxis& time = task.target.series.time;
  for (const Input& predictor : task.predictors) {
    const TimeAxis& own = predictor.series.time;
    if (own.dated() != time.dated())
      throw UsageError("{} has {}, and the target has {}; give dates for both or for neither", predictor.label,
                       own.dated() ? "dates" : "no dates", time.dated() ? "them" : "none");
    if (own.restarts != time.restarts || (!own.restarts.empty() && own.stamps.front() != time.stamps.front()))
      throw UsageError("{} needs a file for each trajectory of the target, of the same length and with the same `from`",
                       predictor.label);
  }
  if (time.dated()) return;
  const TransformSettings &given = recipe.settings.transform, usual;
  const std::pair<const char*, bool> keys[] = {
      {"target.season", task.seasonal()},
      {"transform.baseline_years", given.baseline_years != usual.baseline_years && given.baseline_years != 0},
      {"model.seasonal_operator", recipe.settings.model.seasonal_operator.value_or(false)}};
  for (const auto& [key, is_given] : keys)
    if (is_given) throw UsageError("{} needs a calendar, and snapshots have none; remove it", key);
}

}  // namespace eofcast::app
