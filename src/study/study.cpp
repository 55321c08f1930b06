#include "study/study.hpp"

#include "study/search/search.hpp"
#include "study/seasonal/seasonal_study.hpp"
#include "study/steps/plan.hpp"
#include "study/steps/step_study.hpp"

namespace eofcast {

Settings complete(Settings settings, const Task& task) {
  return task.seasonal() ? seasonal::complete(std::move(settings), task) : steps::complete(std::move(settings), task);
}

Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor) {
  return (task.seasonal() ? seasonal::run_study : steps::run_study)(task, settings, options, monitor);
}

void serve_study(const Task& task, const Settings& settings, Ranks& ranks, Monitor& monitor) {
  if (!settings.search.method.empty()) serve_search(task, settings, ranks, monitor);
}

std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings) {
  const bool by_steps = model.has("task") && model.get<std::string>("task") == "steps";
  return (by_steps ? steps::load_forecaster : seasonal::load_forecaster)(model, settings);
}

}  // namespace eofcast
