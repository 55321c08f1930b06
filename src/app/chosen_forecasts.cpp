#include "app/chosen_forecasts.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "report/labels.hpp"
#include "study/study.hpp"

namespace eofcast::app {

ChosenForecasts::ChosenForecasts(const Task& task, const Settings& settings)
    : record_(task.target.series), tolerance_(settings.verify.tolerance) {
  if (settings.hindcast.show.empty()) return;
  if (task.seasonal())
    throw UsageError("hindcast.show is for step-by-step tasks, and the target has a season; remove it");
  const TimeAxis& time = record_.time;
  const size_t first = training_rows(time, settings.hindcast) - 1, every = settings.hindcast.every.value();
  const size_t last = first + (time.size() - 1 - settings.forecast.leads.value() - first) / every * every;
  for (const size_t row : shown_rows(time, settings.hindcast)) {
    if (row >= first && row <= last) {
      wanted_.push_back(row);
    } else if (!settings.model.free_run) {
      throw UsageError("hindcast.show: expected times at which hindcasts are issued, from {} to {}, found {}",
                       time.label(first), time.label(last), time.label(row));
    }
  }
}

void ChosenForecasts::add(const Forecast& hindcast) {
  const size_t row = record_.time.rows_before(hindcast.init);
  if (std::erase_if(wanted_, [&](size_t wanted) { return wanted <= row; }) > 0)
    kept_.emplace_back(row, hindcast.field.mean);
}

std::vector<Exhibit> ChosenForecasts::show(size_t row, const Matrix<float>& forecast) const {
  // More maps than this make the page heavy.
  constexpr size_t most_leads_drawn = 6;
  const Space& space = record_.space;
  const std::string issue = " of the forecast from " + record_.time.label(row);
  const size_t leads = forecast.rows(), stride = (leads + most_leads_drawn - 1) / most_leads_drawn;
  Table table{{"Lead", "For", "RMSE", "Mean absolute error", "Largest error"}};
  const std::string share =
      tolerance_ ? fmt::format("% of the {} within {:g}", report::Vocabulary::of(record_).extent, *tolerance_) : "";
  if (tolerance_) table.header.push_back(share);
  std::vector<FieldPair> pairs;
  std::vector<std::string> names;
  std::vector<float> errors;
  for (size_t lead = 1; lead <= leads; ++lead) {
    const std::span<const float> truth = record_.values.row(row + lead), mean = forecast.row(lead - 1);
    const bool drawn = (leads - lead) % stride == 0;
    double area = 0, squares = 0, sum = 0, largest = missing_value, within = 0;
    for (size_t at = 0; at < space.size(); ++at) {
      const float error = std::abs(mean[at] - truth[at]);
      if (drawn) errors.push_back(error);
      if (std::isnan(error)) continue;
      area += space.weight[at];
      squares += space.weight[at] * error * error;
      sum += space.weight[at] * error;
      largest = std::fmax(largest, error);
      within += error <= tolerance_.value_or(0) ? space.weight[at] : 0;
    }
    table.rows.push_back(
        {static_cast<double>(lead), record_.time.label(row + lead), std::sqrt(squares / area), sum / area, largest});
    if (tolerance_) table.rows.back().emplace_back(100 * within / area);
    if (!drawn) continue;
    pairs.push_back({fmt::format("Lead {}", lead), {truth.begin(), truth.end()}, {mean.begin(), mean.end()}});
    names.push_back(pairs.back().name + (tolerance_ ? fmt::format(", {:.2f}{}", 100 * within / area, share) : ""));
  }
  const std::string caption = "One hindcast, which says little of the skill in general.";
  std::vector<Exhibit> exhibits{side_by_side("Fields" + issue, caption, record_, pairs)};
  if (is_drawn_as_map(space))
    exhibits.push_back({"Absolute error" + issue, caption,
                        Maps{space, record_.variable.units, names, {names.size(), space.size(), std::move(errors)}}});
  exhibits.push_back({"Scores" + issue, caption, std::move(table)});
  return exhibits;
}

std::vector<Exhibit> ChosenForecasts::exhibits() const {
  std::vector<Exhibit> all;
  for (const auto& [row, forecast] : kept_) std::ranges::move(show(row, forecast), std::back_inserter(all));
  return all;
}

}  // namespace eofcast::app
