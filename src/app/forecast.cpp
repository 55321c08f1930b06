#include <algorithm>

#include "app/inputs.hpp"
#include "app/operation.hpp"
#include "app/timeliness.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/output/checksum.hpp"

namespace eofcast::app {
namespace {

bool has_newer_data(const Task& task, const StoredModel& model) {
  const auto seen = [](const Input* input, const KnownInput& known) {
    return input->series.time.periods.back().end <= known.time.periods.back().end;
  };
  return !std::ranges::equal(inputs_of(task), model.inputs, seen);
}

std::optional<Period> issue_period(const IssueOptions& options, Calendar calendar) {
  if (options.from.empty() && options.until.empty()) return std::nullopt;
  const auto period = [&](const char* flag, const std::string& text) {
    if (const auto parsed = parse_period(text, calendar)) return *parsed;
    throw UsageError("{} must be a date such as 2020, 2020-06 or 2020-06-15; found \"{}\"", flag, text);
  };
  if (options.from.empty()) throw UsageError("--until needs --from; for one issue, give both the same date");
  const Period range{period("--from", options.from).start,
                     period("--until", options.until.empty() ? "9999" : options.until).end};
  if (range.start >= range.end) throw UsageError("--from {} is after --until {}", options.from, options.until);
  return range;
}

}  // namespace

void forecast(const ModelRequest& request, const IssueOptions& options, Monitor& monitor) {
  io::refuse_other_format(request.out, io::Output::netcdf);
  Operation operation(request, monitor);
  const StoredModel& model = operation.model();
  io::refuse_to_overwrite(request.out, {request.model});
  const std::optional<Period> issues = issue_period(options, model.inputs.front().time.calendar);
  const Task task = operation.read(issues ? 0 : operation.forecaster().rows_needed());
  if (options.max_age_days) refuse_stale(task, *options.max_age_days);

  io::ForecastLayout layout = layout_of(task, operation.local());
  const TimeAxis& trained = model.inputs.front().time;
  layout.attributes = operation.provenance("forecast", task).attributes("forecast");
  layout.attributes.emplace_back("model_file_checksum", io::file_checksum(request.model, monitor));
  layout.attributes.emplace_back("trained_until", trained.label(0));
  io::Replacement file(request.out);
  io::ForecastWriter writer(file.draft(), layout);
  std::vector<std::string> notes = operation.notes();
  size_t seen = 0;
  Instant last = 0;
  const auto write = [&](const Forecast& issued) {
    if (!issues && season_is_over(task, issued)) {
      // The run's own data still give the run's own forecast.
      if (has_newer_data(task, model))
        throw DataError("{} The next needs data that have not arrived; to issue a past season, give --from",
                        past_season_note(task, issued));
      monitor.say(notes.emplace_back(past_season_note(task, issued)));
    }
    writer.add(issued);
    seen += issued.valid_time.front() <= trained.stamps.front() ? 1 : 0;
    last = issued.init;
  };
  for (std::string& note : operation.forecaster().forecast(task, issues, write, monitor))
    notes.push_back(std::move(note));
  if (writer.issues() == 0) throw DataError("no issue time of the data lies between --from and --until");
  writer.close(notes);
  file.commit();
  if (seen > 0)
    monitor.say(
        fmt::format("The model was trained on data until {}, so it has seen the outcome of {}; judge its "
                    "skill by hindcast.nc",
                    trained.label(0), counted(seen, "forecast")));
  monitor.say(fmt::format("Wrote {} to {}, issued {} {}", counted(writer.issues(), "forecast"), request.out,
                          writer.issues() > 1 ? "up to" : "at", format_instant(last, layout.calendar)));
}

}  // namespace eofcast::app
