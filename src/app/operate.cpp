#include "app/operate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <numeric>

#include "app/conform.hpp"
#include "app/inputs.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/inspect.hpp"
#include "io/output/checksum.hpp"
#include "study/study.hpp"

namespace eofcast::app {
namespace {

namespace fs = std::filesystem;

/// A nightly forecast must not read a whole archive just to name it.
constexpr double most_bytes_to_checksum = 1 << 30;

std::string label_of(size_t position) { return position == 0 ? "target" : fmt::format("predictor {}", position); }

std::string files_key(size_t position) {
  return position == 0 ? "target.files=" : fmt::format("predictor.{}.files=", position);
}

/// A gauge that is down has a column with no value, which the reader leaves out. It still gets its forecast.
void add_silent_stations(Series& series, const Space& wanted, io::Source source, Monitor& monitor) {
  if (wanted.is_grid() || series.space.is_grid()) return;
  std::vector<size_t> columns(series.space.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<std::string> names = series.space.names;
  for (const std::string& name : wanted.names) {
    if (std::ranges::count(names, name) > 0) continue;
    source.variable = {name};
    try {
      const std::vector<io::VariableSummary> found = io::inspect(source, {}, monitor);
      if (found.size() != 1 || found.front().locations > 0 || found.front().grid.empty()) break;
    } catch (const DataError&) {
      break;
    }
    names.push_back(name);
    columns.push_back(unobserved);
    series.notes.push_back(fmt::format("The station {} has no value in these data.", name));
  }
  if (names.size() == series.space.size()) return;
  series.values = pick_columns(series.values, columns);
  series.space = Space::of_stations(std::move(names));
}

/// A stored model with the data that it is to work on.
class Operation {
 public:
  Operation(const ModelRequest& request, Monitor& monitor)
      : request_(request), monitor_(monitor), model_(StoredModel::load(request.model)) {
    Recipe stored = recipe_of(parse_document(model_.recipe, request.model), "/");
    if (const std::string& end = stored.target.source.until; !end.empty())
      monitor.say(fmt::format("The run's data ended at {}, but now the newest count", end));
    for (io::Source* source : stored.sources()) forget_run_limits(*source);
    Section document = parse_document(recipe_text(stored), request.model);
    for (const std::string& assignment : request.overrides) {
      if (!assignment.starts_with("target.") && !assignment.starts_with("predictor."))
        throw UsageError(
            "--set {}: a stored model takes only keys of target and predictor; run its recipe again to "
            "change the others",
            assignment);
      apply_override(assignment, document);
    }
    recipe_ = recipe_of(document, "/");
    if (recipe_.inputs().size() != model_.inputs.size())
      throw UsageError("--set cannot add a predictor to a stored model; run its recipe again");
    for (size_t position = 0; position < model_.inputs.size(); ++position) {
      const std::string own = files_key(position);
      const auto names_files = [&](const std::string& text) {
        return text.starts_with(own) || (position == 1 && text.starts_with("predictor.files="));
      };
      if (std::ranges::none_of(request.overrides, names_files)) open_.push_back(position);
    }
    share_out_data();
    forecaster_ = load_forecaster(model_.pipeline, recipe_.settings);
    local_ = with_local_files(recipe_, monitor);
    files_ = input_files(local_);
    io::refuse_to_overwrite(request.out, files_);
  }

  void forecast(const IssueOptions& options) {
    io::refuse_to_overwrite(request_.out, {request_.model});
    const std::optional<Period> issues = issue_period(options);
    const Task task = read(issues ? 0 : forecaster_->rows_needed());
    if (options.max_age_days) refuse_stale(task, *options.max_age_days);

    io::ForecastLayout layout = layout_of(task, recipe_);
    const TimeAxis& trained = model_.inputs.front().time;
    layout.attributes = provenance("forecast", task).attributes("forecast");
    layout.attributes.emplace_back("model_file_checksum", io::file_checksum(request_.model, monitor_));
    layout.attributes.emplace_back("trained_until", trained.label(0));
    io::Replacement file(request_.out);
    io::ForecastWriter writer(file.draft(), layout);
    size_t seen = 0;
    Instant last = 0;
    const auto write = [&](const Forecast& issued) {
      writer.add(issued);
      seen += issued.valid_time.front() <= trained.stamps.front() ? 1 : 0;
      last = issued.init;
    };
    forecaster_->forecast(task, issues, write, monitor_);
    if (writer.issues() == 0) throw DataError("no issue time of the data lies between --from and --until");
    writer.close(reading_notes(task));
    file.commit();
    if (seen > 0)
      monitor_.say(
          fmt::format("The model was trained on data until {}, so it has seen the outcome of {}; judge its "
                      "skill by hindcast.nc",
                      trained.label(0), counted(seen, "forecast")));
    monitor_.say(fmt::format("Wrote {} to {}, issued {} {}", counted(writer.issues(), "forecast"), request_.out,
                             writer.issues() > 1 ? "up to" : "at", format_instant(last, layout.calendar)));
  }

  void update() {
    const Task task = read(0);
    const TimeAxis &time = task.target.series.time, &trained = model_.inputs.front().time;
    if (time.stamps.back() < trained.stamps.front())
      throw DataError(
          "target: the data end at {}, before the {} that the model has seen; give the whole record, with "
          "the newer steps",
          time.label(time.size() - 1), trained.label(0));
    StoredModel updated = StoredModel::of(recipe_, task, forecaster_->updated(task, monitor_));
    io::Replacement file(request_.out);
    std::move(updated).save(file.draft(), provenance("update", task));
    monitor_.check();
    file.commit();
    monitor_.say(fmt::format("Wrote {}, trained on data until {}", request_.out, time.label(time.size() - 1)));
  }

 private:
  io::Source& source(size_t position) { return *recipe_.sources()[position]; }

  bool fits(const std::string& path, size_t position) {
    io::Source trial = source(position);
    trial.files = {path};
    trial.from = "";
    try {
      Monitor silent;
      const Series series = io::read_series(trial, {.last_rows = 2}, silent);
      const std::vector<size_t> matches = match_locations(model_.inputs[position].space, series.space, {});
      return std::ranges::count(matches, off_grid) < std::ssize(matches);
    } catch (const Error&) {
      return false;
    }
  }

  /// The inputs that were read from a file of the same name or, failing that, the ones that the file fits.
  std::vector<size_t> takers_of(const std::string& path) {
    if (open_.size() < 2) return open_;
    std::vector<size_t> takers;
    const auto same_name = [&](const std::string& old) {
      return fs::path(old).filename() == fs::path(path).filename();
    };
    std::ranges::copy_if(open_, std::back_inserter(takers),
                         [&](size_t at) { return std::ranges::any_of(source(at).files, same_name); });
    const auto one_source = [&] {
      return std::ranges::all_of(takers, [&](size_t at) { return source(at).files == source(takers.front()).files; });
    };
    if (!takers.empty() && one_source()) return takers;
    takers.clear();
    std::ranges::copy_if(open_, std::back_inserter(takers), [&](size_t at) { return fits(path, at); });
    if (!one_source()) {
      std::vector<std::string> choices;
      choices.reserve(takers.size());
      for (const size_t at : takers)
        choices.push_back(fmt::format("--set {}FILE in place of {}", files_key(at),
                                      fs::path(source(at).files.front()).filename().string()));
      throw UsageError("{} fits several inputs; say which it is for, with {}", path, fmt::join(choices, ", or "));
    }
    // Reading it as the first input will say what is wrong with it.
    return takers.empty() ? std::vector{open_.front()} : takers;
  }

  void share_out_data() {
    if (open_.empty() && !request_.data.empty())
      throw UsageError("--set names the files of every input, so give no others");
    std::vector<std::vector<std::string>> shares(model_.inputs.size());
    for (const std::string& path : request_.data)
      for (const size_t position : takers_of(anchored(path))) shares[position].push_back(anchored(path));
    for (const size_t position : open_) {
      std::vector<std::string>& files = source(position).files;
      if (!shares[position].empty())
        files = shares[position];
      else if (files.front().find("(hidden)") != std::string::npos)
        throw UsageError("{}: the model keeps no passwords or queries, so give {} again in full", label_of(position),
                         files.front());
      else
        monitor_.say(fmt::format("{}: no file given, so reading {}", label_of(position), files.front()));
    }
  }

  /// Only the last rows of a gridded target, if `rows` is not 0.
  Task read(size_t rows) {
    Task task{.indices = model_.indices};
    for (size_t position = 0; position < model_.inputs.size(); ++position) {
      const Fingerprint& known = model_.inputs[position];
      io::ReadOptions options;
      // Three rows tell the time step.
      if (position == 0 && rows > 0 && known.space.is_grid()) options.last_rows = std::max<size_t>(rows, 3);
      const io::Source& local = local_.inputs()[position]->source;
      Series series = io::read_series(local, options, monitor_);
      if (const size_t more = forecaster_->rows_needed(&series.time); options.last_rows && more > rows)
        series = io::read_series(local, {.last_rows = more}, monitor_);
      // A gap at the start of those rows was trimmed away.
      if (options.last_rows && series.time.size() < rows) series = io::read_series(local, {}, monitor_);
      add_silent_stations(series, known.space, local, monitor_);
      const std::string label = fmt::format("{} ({})", label_of(position), local.files.front());
      Input input = input_of(*recipe_.inputs()[position], position,
                             conform(std::move(series), known, label, !request_.trust_values));
      (position == 0 ? task.target : task.predictors.emplace_back()) = std::move(input);
    }
    for (const std::string& note : reading_notes(task)) monitor_.say(note);
    return task;
  }

  std::optional<Period> issue_period(const IssueOptions& options) const {
    if (options.from.empty() && options.until.empty()) return std::nullopt;
    const auto period = [&](const char* flag, const std::string& text) {
      if (const auto parsed = parse_period(text, model_.inputs.front().time.calendar)) return *parsed;
      throw UsageError("{} must be a date such as 2020, 2020-06 or 2020-06-15; found \"{}\"", flag, text);
    };
    if (options.from.empty()) throw UsageError("--until needs --from; for one issue, give both the same date");
    const Period range{period("--from", options.from).start,
                       period("--until", options.until.empty() ? "9999" : options.until).end};
    if (range.start >= range.end) throw UsageError("--from {} is after --until {}", options.from, options.until);
    return range;
  }

  /// A seasonal forecast rests on its predictors. Any other rests on the target, and can wait a little for a predictor.
  static void refuse_stale(const Task& task, double days) {
    const std::chrono::duration<double> since_epoch = std::chrono::system_clock::now().time_since_epoch();
    const Date today = to_date(static_cast<Instant>(since_epoch.count()), Calendar::standard);
    for (const Input* input : inputs_of(task)) {
      const bool is_target = input == &task.target;
      if (is_target && task.seasonal() && !task.predictors.empty()) continue;
      const TimeAxis& time = input->series.time;
      const double grace = is_target || task.seasonal() ? 0 : 2 * days_in_year(time.calendar) / time.steps_per_year();
      Date now = today;
      now.day = std::min(now.day, days_in_month(now.year, now.month, time.calendar));
      const double age =
          static_cast<double>(to_instant(now, time.calendar) - time.periods.back().end) / seconds_per_day;
      // A predictor may be another system's forecast, but the target is observed. A day allows for time zones.
      if (is_target && time.periods.back().start > to_instant(now, time.calendar) + seconds_per_day)
        throw DataError("{}: the newest step, {}, lies in the future; check the files' dates and this machine's clock",
                        input->label, time.label(time.size() - 1));
      if (age > days + grace)
        throw DataError("{}: the data are stale: their newest step, {}, ended {:.1f} days ago, and --max-age is {:g}",
                        input->label, time.label(time.size() - 1), age, days);
    }
  }

  Provenance provenance(const std::string& command, const Task& task) const {
    Provenance result{command, title_of(recipe_, task), recipe_.simulated, public_recipe_text(recipe_), {}};
    double bytes = 0;
    std::error_code unsized;  // a Zarr store or an OPeNDAP dataset counts as too large
    for (const std::string& file : files_) bytes += static_cast<double>(fs::file_size(file, unsized));
    if (bytes <= most_bytes_to_checksum || command == "update") {
      result.inputs = checksums_of(files_, monitor_);
      return result;
    }
    for (const Input* input : inputs_of(task)) {
      io::Checksum checksum;
      checksum.add(std::as_bytes(input->series.values.flat()));
      result.inputs.push_back({fmt::format("values read for the {}", input->label), checksum.finish()});
    }
    return result;
  }

  const ModelRequest& request_;
  Monitor& monitor_;
  StoredModel model_;
  /// As the user names the files, and as they are on this machine.
  Recipe recipe_, local_;
  /// The inputs whose files `--set` does not name.
  std::vector<size_t> open_;
  std::unique_ptr<Forecaster> forecaster_;
  std::vector<std::string> files_;
};

}  // namespace

void forecast(const ModelRequest& request, const IssueOptions& issues, Monitor& monitor) {
  Operation(request, monitor).forecast(issues);
}

void update(const ModelRequest& request, Monitor& monitor) { Operation(request, monitor).update(); }

}  // namespace eofcast::app
