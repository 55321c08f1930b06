#include <algorithm>

#include "app/forecast_outputs.hpp"
#include "app/inputs.hpp"
#include "app/operation.hpp"
#include "app/published_skill.hpp"
#include "app/timeliness.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/output/checksum.hpp"
#include "io/text.hpp"
#include "study/heatwaves.hpp"
#include "transform/season.hpp"

namespace eofcast::app {
namespace {

bool has_newer_data(const Task& task, const StoredModel& model) {
  const auto seen = [](const Input* input, const KnownInput& known) {
    return input->series.time.periods.back().end <= known.time.periods.back().end;
  };
  return !std::ranges::equal(inputs_of(task), model.inputs, seen);
}

std::optional<Forecaster::Issues> issue_period(const IssueOptions& options, Calendar calendar) {
  if (options.from.empty() && options.until.empty()) return std::nullopt;
  const auto period = [&](const char* flag, const std::string& text) {
    if (const auto parsed = parse_period(text, calendar)) return *parsed;
    throw UsageError("{} must be a date such as 2020, 2020-06 or 2020-06-15; found \"{}\"", flag, text);
  };
  if (options.from.empty()) throw UsageError("--until needs --from; for one issue, give both the same date");
  const std::string latest = calendar == Calendar::none ? "999999999" : "9999";
  const Period range{period("--from", options.from).start,
                     period("--until", options.until.empty() ? latest : options.until).end};
  if (range.start >= range.end) throw UsageError("--from {} is after --until {}", options.from, options.until);
  return {{range}};
}

Forecaster::Issues issues_for_year(int year, const IssueOptions& options, const Task& task) {
  if (!task.seasonal())
    throw UsageError("--year is for a model of a season; give --from and --until the date to issue from");
  if (!options.from.empty()) throw UsageError("give --year or else --from, not both");
  const Calendar calendar = task.target.series.time.calendar;
  const Instant start = season_period(*task.target.season, year, calendar).start;
  return {{add_months(start, -24, calendar), start + 1}, year};
}

}  // namespace

void forecast(const ModelRequest& request, const IssueOptions& options, Monitor& monitor, Products products) {
  if (!request.out.empty()) products.files.insert(products.files.begin(), request.out);
  ForecastOutputs::check_names(products);
  Operation operation(request, monitor);
  const StoredModel& model = operation.model();
  const TimeAxis& trained = model.inputs.front().time;
  std::optional<Forecaster::Issues> issues = issue_period(options, trained.calendar);
  const size_t rows = operation.forecaster().rows_needed();
  const Task task =
      operation.read(issues || rows == 0 ? 0 : std::max(rows, products.report.empty() ? 0 : heatwave_past_days));
  if (options.max_age_days) refuse_stale(task, *options.max_age_days);
  if (options.year) issues = issues_for_year(*options.year, options, task);

  io::ForecastLayout layout = layout_of(task, operation.local());
  layout.attributes = operation.provenance("forecast", task).attributes("forecast");
  layout.attributes.emplace_back("model_file_checksum", io::file_checksum(request.model, monitor));
  layout.attributes.emplace_back("trained_until", trained.label(0));
  const Verification skill = model.skill.value_or(Verification());
  layout.scores = scores_to_publish(task, skill);
  // A job that writes no page must not fail for want of the shapes that the run had.
  Recipe recipe = operation.recipe();
  const auto is_for_page = [](const std::string& assignment) { return assignment.starts_with("bulletin."); };
  if (products.report.empty() && products.areas.empty()) {
    if (std::ranges::any_of(request.overrides, is_for_page))
      throw UsageError("the keys of bulletin have no effect without --report or --areas");
    recipe.bulletin = {};
  }
  const Publication publication(recipe, task, monitor);
  std::vector<std::string> inputs = operation.files(), notes = operation.notes();
  inputs.push_back(request.model);
  ForecastOutputs outputs(products, layout, publication, std::move(inputs));

  size_t seen = 0;
  Instant first_valid = 0;
  const auto write = [&](const Forecast& issued) {
    if (!issues && season_is_over(task, issued)) {
      // The run's own data still give the run's own forecast.
      if (has_newer_data(task, model))
        throw DataError("{} Give newer data, or name a season with --year or --from", past_season_note(task, issued));
      monitor.say(notes.emplace_back(past_season_note(task, issued)) + " For another, give --year.");
    }
    if (outputs.issues() == 0) first_valid = issued.valid_time.front();
    outputs.add(issued);
    // The steps of one trajectory say nothing of those of another.
    seen += trained.dated() && issued.valid_time.front() <= trained.stamps.front() ? 1 : 0;
  };
  // These say what had not arrived.
  std::vector<std::string> cautions = operation.forecaster().forecast(task, issues, write, monitor);
  notes.insert(notes.end(), cautions.begin(), cautions.end());
  if (seen > 0)
    monitor.say(notes.emplace_back(fmt::format(
        "The model was trained on data until {}, so it has seen the outcome of {}; judge its skill by hindcast.nc",
        trained.label(0), counted(seen, "forecast"))));
  if (const std::string note = note_on_normal(recipe, outputs.last()); !note.empty())
    monitor.say(notes.emplace_back(note));
  if (seen == outputs.issues())
    cautions.emplace_back("The model was trained on the outcome of this forecast, so it is no test.");
  outputs.commit(task, skill, notes, std::move(cautions));
  monitor.say(describe_forecasts(task, first_valid, outputs.last()));
  monitor.say(fmt::format("Wrote {} to {}, issued {} {}{}", counted(outputs.issues(), "forecast"),
                          io::listed(outputs.names()), outputs.issues() > 1 ? "up to" : "at",
                          format_instant(outputs.last().init, layout.calendar),
                          outputs.issues() > 1 && !products.report.empty() ? "; the page is of the last" : ""));
}

}  // namespace eofcast::app
