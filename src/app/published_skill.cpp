#include "app/published_skill.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/conform.hpp"
#include "report/bulletin/outlook.hpp"
#include "verify/metrics.hpp"

namespace eofcast::app {
namespace {

constexpr const char* metrics_of_places[] = {"rpss", "acc"};
constexpr const char* metrics_of_boxes[] = {"skill_climatology", "acc"};

io::ForecastField score_field(const std::string& metric, Matrix<float> values) {
  return {io::hindcast_prefix + metric,
          fmt::format("{} in the hindcast", std::ranges::find(metrics(), metric, &Metric::name)->title), "1",
          std::move(values)};
}

}  // namespace

io::HindcastScores scores_to_publish(const Task& task, const Verification& skill) {
  io::HindcastScores scores;
  if (!task.seasonal() || skill.issues == 0) return scores;
  for (const char* metric : metrics_of_places)
    scores.of_places.push_back(
        score_field(metric, report::skill_at_locations(skill, metric, task.target.series.space, 1)));
  for (const char* metric : metrics_of_boxes) {
    Matrix<float> values(1, task.indices.size());
    for (size_t i = 0; i < task.indices.size(); ++i)
      values(0, i) = static_cast<float>(skill.score(skill.model, task.indices[i].name, 1, metric));
    scores.of_boxes.push_back(score_field(metric, std::move(values)));
  }
  return scores;
}

Verification published_skill(const io::ForecastSource& file, size_t issue, const Task& task,
                             const std::vector<size_t>& columns) {
  Verification skill{.leads = 1, .map_space = task.target.series.space};
  for (const char* metric : metrics_of_places)
    if (const Matrix<float> values = file.hindcast_score(issue, metric, false); !values.empty())
      skill.maps.push_back({metric, pick_columns(values, columns)});
  const std::vector<std::string>& boxes = file.layout().regions;
  for (const char* metric : metrics_of_boxes) {
    const Matrix<float> values = file.hindcast_score(issue, metric, true);
    for (size_t i = 0; i < std::min(boxes.size(), values.columns()); ++i)
      skill.scores.push_back({skill.model, boxes[i], 1, metric, values(0, i)});
  }
  return skill;
}

}  // namespace eofcast::app
