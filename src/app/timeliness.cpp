#include "app/timeliness.hpp"

#include <algorithm>
#include <chrono>

#include "app/inputs.hpp"
#include "core/error.hpp"
#include "io/output/forecast_writer.hpp"

namespace eofcast::app {
namespace {

Period season_of(const Task& task, const Forecast& forecast) {
  return io::season_at(forecast.valid_time.front(), task.target.season.value_or(Season{}),
                       task.target.series.time.calendar);
}

}  // namespace

void refuse_stale(const Task& task, double days) {
  if (!task.target.series.time.dated())
    throw UsageError("--max-age needs dates, and snapshots have none; leave it out");
  const std::chrono::duration<double> since_epoch = std::chrono::system_clock::now().time_since_epoch();
  const auto today = static_cast<Instant>(since_epoch.count());
  for (const Input* input : inputs_of(task)) {
    const bool is_target = input == &task.target;
    if (is_target && task.seasonal() && !(task.predictors.empty() && task.guidance.empty())) continue;
    if (input->known_ahead) continue;
    const TimeAxis& time = input->series.time;
    const double grace = is_target || task.seasonal() ? 0 : 2 * days_in_year(time.calendar) / time.steps_per_year();
    const Instant now = convert_calendar(today, Calendar::standard, time.calendar);
    const double age = static_cast<double>(now - time.periods.back().end) / seconds_per_day;
    // A predictor may be another system's forecast, but the target is observed. A day allows for time zones.
    if (is_target && time.periods.back().start > now + seconds_per_day)
      throw DataError("{}: the newest step, {}, lies in the future; check the files' dates and this machine's clock",
                      input->label, time.label(time.size() - 1));
    if (age > days + grace)
      throw DataError("{}: the data are stale: their newest step, {}, ended {:.1f} days ago, and --max-age is {:g}",
                      input->label, time.label(time.size() - 1), age, days);
  }
}

bool season_is_over(const Task& task, const Forecast& forecast) {
  const Instant end = season_of(task, forecast).end;
  return task.seasonal() && std::ranges::any_of(inputs_of(task), [&](const Input* input) {
           const TimeAxis& time = input->series.time;
           return !input->known_ahead &&
                  time.periods.back().end >= convert_calendar(end, task.target.series.time.calendar, time.calendar);
         });
}

std::string past_season_note(const Task& task, const Forecast& forecast) {
  return fmt::format("The season to forecast, {} from {}, is past: the data go on to its end.",
                     describe(task.target.season.value_or(Season{})),
                     format_instant(season_of(task, forecast).start, task.target.series.time.calendar));
}

}  // namespace eofcast::app
