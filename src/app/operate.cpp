#include "app/operate.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "app/conform.hpp"
#include "app/guidance_inputs.hpp"
#include "app/inputs.hpp"
#include "app/timeliness.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/download.hpp"
#include "io/guidance/guidance_reader.hpp"
#include "io/inspect.hpp"
#include "io/output/checksum.hpp"
#include "io/output/forecast_reader.hpp"
#include "study/study.hpp"

namespace eofcast::app {
namespace {

namespace fs = std::filesystem;

/// A nightly forecast must not read a whole archive just to name it.
constexpr double most_bytes_to_checksum = 1 << 30;

std::string label_of(size_t position) { return position == 0 ? "target" : fmt::format("predictor {}", position); }

/// Analyses also come with starts and leads, but not with several that reach beyond a day.
bool surely_forecasts(const Guidance& source) {
  return std::ranges::any_of(source.starts, [](const Guidance::Start& start) {
    return start.periods.size() > 1 && start.periods.back().end > start.time + seconds_per_day;
  });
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

/// The keys that say what an input is, rather than where it lies and how it is written.
void refuse_relabelling(const InputRecipe& stored, const InputRecipe& asked, size_t position) {
  const auto months = [](const InputRecipe& input) {
    const std::optional<Season> season = parse_season(input.season);
    return season ? describe(*season) : "";
  };
  const auto same_box = [](const BoxRecipe& a, const BoxRecipe& b) {
    return a.name == b.name && a.latitude == b.latitude && a.longitude == b.longitude;
  };
  const std::pair<const char*, bool> kept[] = {
      {"season", months(stored) == months(asked)},
      {"statistic", stored.statistic == asked.statistic},
      {"level", !stored.source.level || !asked.source.level || stored.source.level == asked.source.level},
      {"known_ahead", stored.known_ahead.value_or(false) == asked.known_ahead.value_or(false)},
      {"box", std::ranges::equal(stored.boxes, asked.boxes, same_box)}};
  for (const auto& [key, same] : kept)
    if (!same)
      throw UsageError("--set: the model was fitted to another {} of the {}; run its recipe again to change that", key,
                       label_of(position));
}

void refuse_relabelling(const GuidanceRecipe& stored, const GuidanceRecipe& asked, size_t number) {
  const std::pair<const char*, bool> kept[] = {
      {"name", stored.name == asked.name},
      {"start_month", stored.month() == asked.month()},
      {"units", stored.source.units.empty() || stored.source.units == asked.source.units},
      {"level", !stored.source.level || !asked.source.level || stored.source.level == asked.source.level}};
  for (const auto& [key, same] : kept)
    if (!same)
      throw UsageError("--set: the model was fitted with another guidance.{}.{}; run its recipe again to change that",
                       number, key);
}

/// A stored model with the data that it is to work on.
class Operation {
 public:
  Operation(const ModelRequest& request, Monitor& monitor)
      : request_(request), monitor_(monitor), model_(StoredModel::load(request.model)) {
    io::refuse_other_format(request.out, io::Output::netcdf);
    Recipe stored = recipe_of(parse_document(model_.recipe, request.model), "/");
    if (const std::string& end = stored.target.source.until; !end.empty())
      monitor.say(fmt::format("The run's data ended at {}, but now the newest count", end));
    forget_run_limits(stored.target.source);
    for (InputRecipe& predictor : stored.predictors) forget_run_limits(predictor.source);
    for (GuidanceRecipe& table : stored.guidance) table.source.until.clear();
    Section document = parse_document(recipe_text(stored), request.model);
    for (const std::string& assignment : request.overrides) {
      if (!assignment.starts_with("target.") && !assignment.starts_with("predictor.") &&
          !assignment.starts_with("guidance."))
        throw UsageError(
            "--set {}: a stored model takes only keys of target, predictor and guidance; run its recipe again to "
            "change the others",
            assignment.substr(0, assignment.find('=')));
      apply_override(assignment, document);
    }
    recipe_ = recipe_of(document, "/");
    if (recipe_.inputs().size() != model_.inputs.size() || recipe_.guidance.size() != stored.guidance.size())
      throw UsageError("--set cannot add a predictor or guidance to a stored model; run its recipe again");
    for (size_t position = 0; position < model_.inputs.size(); ++position)
      refuse_relabelling(*stored.inputs()[position], *recipe_.inputs()[position], position);
    for (size_t i = 0; i < stored.guidance.size(); ++i)
      refuse_relabelling(stored.guidance[i], recipe_.guidance[i], i + 1);
    for (size_t position = 0; position < recipe_.sources().size(); ++position) {
      const std::string own = files_key(position), table = own.substr(0, own.find('.'));
      const auto names_files = [&](const std::string& text) {
        return text.starts_with(own) || text.starts_with(table + ".files=");
      };
      if (std::ranges::none_of(request.overrides, names_files))
        (position < model_.inputs.size() ? open_ : open_guidance_).push_back(position);
    }
    share_out_data();
    forecaster_ = load_forecaster(model_.pipeline, recipe_.settings);
    local_ = with_local_files(recipe_, monitor, &notes_);
    files_ = input_files(local_);
    io::refuse_to_overwrite(request.out, files_);
  }

  void forecast(const IssueOptions& options) {
    io::refuse_to_overwrite(request_.out, {request_.model});
    const std::optional<Period> issues = issue_period(options);
    const Task task = read(issues ? 0 : forecaster_->rows_needed());
    if (options.max_age_days) refuse_stale(task, *options.max_age_days);

    io::ForecastLayout layout = layout_of(task, local_);
    const TimeAxis& trained = model_.inputs.front().time;
    layout.attributes = provenance("forecast", task).attributes("forecast");
    layout.attributes.emplace_back("model_file_checksum", io::file_checksum(request_.model, monitor_));
    layout.attributes.emplace_back("trained_until", trained.label(0));
    io::Replacement file(request_.out);
    io::ForecastWriter writer(file.draft(), layout);
    std::vector<std::string> notes = notes_;
    size_t seen = 0;
    Instant last = 0;
    const auto write = [&](const Forecast& issued) {
      if (!issues && season_is_over(task, issued)) {
        // The run's own data still give the run's own forecast.
        if (has_newer_data(task))
          throw DataError("{} The next needs data that have not arrived; to issue a past season, give --from",
                          past_season_note(task, issued));
        monitor_.say(notes.emplace_back(past_season_note(task, issued)));
      }
      writer.add(issued);
      seen += issued.valid_time.front() <= trained.stamps.front() ? 1 : 0;
      last = issued.init;
    };
    for (std::string& note : forecaster_->forecast(task, issues, write, monitor_)) notes.push_back(std::move(note));
    if (writer.issues() == 0) throw DataError("no issue time of the data lies between --from and --until");
    writer.close(notes);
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
    StoredModel updated{public_recipe_text(recipe_), {}, model_.indices, forecaster_->updated(task, monitor_)};
    for (const Input* input : inputs_of(task)) {
      const PlausibleValues& known = model_.inputs[updated.inputs.size()].values;
      updated.inputs.push_back(KnownInput::of(input->series, known.updated(input->series)));
    }
    io::Replacement file(request_.out);
    std::move(updated).save(file.draft(), provenance("update", task));
    monitor_.check();
    file.commit();
    monitor_.say(fmt::format("Wrote {}, trained on data until {}", request_.out, time.label(time.size() - 1)));
  }

 private:
  io::Source& source(size_t position) { return *recipe_.sources()[position]; }

  std::string files_key(size_t position) const { return recipe_.table_of(position) + ".files="; }

  bool has_newer_data(const Task& task) const {
    const auto seen = [](const Input* input, const KnownInput& known) {
      return input->series.time.periods.back().end <= known.time.periods.back().end;
    };
    return !std::ranges::equal(inputs_of(task), model_.inputs, seen);
  }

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

  bool one_source(const std::vector<size_t>& takers) {
    return std::ranges::all_of(takers, [&](size_t at) { return source(at).files == source(takers.front()).files; });
  }

  [[noreturn]] void refuse_choice(const std::string& path, const std::vector<size_t>& takers) {
    std::vector<std::string> choices;
    choices.reserve(takers.size());
    for (const size_t at : takers)
      choices.push_back(fmt::format("--set {}FILE in place of {}", files_key(at),
                                    fs::path(source(at).files.front()).filename().string()));
    throw UsageError("{} fits several inputs; say which it is for, with {}", io::public_url(path),
                     fmt::join(choices, ", or "));
  }

  /// Those of some sources whose paths or globs end in the file's name.
  std::vector<size_t> namesakes(const std::string& path, std::vector<size_t> positions) {
    const fs::path name = fs::path(path).filename();
    std::erase_if(positions, [&](size_t at) {
      return std::ranges::none_of(source(at).files, [&](const fs::path& old) {
        return old.filename() == name || fnmatch(old.filename().c_str(), name.c_str(), 0) == 0;
      });
    });
    return positions;
  }

  /// Of several tables that a file fits, those that its name points to.
  std::vector<size_t> narrowed(const std::string& path, const std::vector<size_t>& takers) {
    if (one_source(takers)) return takers;
    if (auto named = namesakes(path, takers); !named.empty() && one_source(named)) return named;
    const std::string file = lower_case(fs::path(path).filename().string());
    std::vector<size_t> mentioned;
    std::ranges::copy_if(takers, std::back_inserter(mentioned), [&](size_t at) {
      const std::string& name = recipe_.guidance[at - model_.inputs.size()].name;
      return !name.empty() && file.find(lower_case(name)) != std::string::npos;
    });
    return mentioned.empty() ? takers : mentioned;
  }

  /// The guidance that a file is for. None if it is for a record.
  std::vector<size_t> guidance_for(const std::string& path) {
    if (open_guidance_.empty()) return {};
    const KnownInput& known = model_.inputs.front();
    const Input target = input_of(recipe_.target, 0, {known.variable, known.time, known.space});
    std::vector<size_t> takers;
    std::string failure;
    bool sure = false;
    for (const size_t at : open_guidance_) {
      io::Source trial = source(at);
      trial.files = {path};
      try {
        sure |= std::ranges::any_of(io::read_guidance(trial, target, monitor_).models, surely_forecasts);
        takers.push_back(at);
      } catch (const Error& error) {
        monitor_.check();
        failure = error.what();
      }
    }
    if (sure) return narrowed(path, takers);
    const std::vector<size_t> named = namesakes(path, open_guidance_);
    if (named.empty() && !namesakes(path, open_).empty()) return {};
    std::vector<size_t> records;
    std::ranges::copy_if(open_, std::back_inserter(records), [&](size_t at) { return fits(path, at); });
    if (!takers.empty()) {
      takers = narrowed(path, takers);
      if (named.empty()) takers.insert(takers.end(), records.begin(), records.end());
      return takers;
    }
    if (!records.empty() || !namesakes(path, open_).empty()) return {};
    // It may not have arrived, which only reading it in earnest can tell from damage.
    if (!named.empty()) return narrowed(path, named);
    if (open_.empty() || io::holds_forecasts(path)) throw DataError("{}", failure);
    return {};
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
    if (!takers.empty() && one_source(takers)) return takers;
    takers.clear();
    std::ranges::copy_if(open_, std::back_inserter(takers), [&](size_t at) { return fits(path, at); });
    if (!one_source(takers)) refuse_choice(path, takers);
    // Reading it as the first input will say what is wrong with it.
    return takers.empty() ? std::vector{open_.front()} : takers;
  }

  void share_out_data() {
    if (open_.empty() && open_guidance_.empty() && !request_.data.empty())
      throw UsageError("--set names the files of every input, so give no others");
    std::vector<std::vector<std::string>> shares(recipe_.sources().size());
    for (const std::string& given : request_.data) {
      const std::string path = anchored(given);
      const std::vector<size_t> guided = guidance_for(path);
      if (!one_source(guided)) refuse_choice(path, guided);
      for (const size_t position : guided.empty() ? takers_of(path) : guided) shares[position].push_back(path);
    }
    for (const std::vector<size_t>& positions : {open_, open_guidance_}) {
      for (const size_t position : positions) {
        std::vector<std::string>& files = source(position).files;
        std::string label = recipe_.table_of(position);
        std::ranges::replace(label, '.', ' ');
        if (!shares[position].empty())
          files = shares[position];
        else
          monitor_.say(fmt::format("{}: no file given, so reading {}", label, files.front()));
      }
    }
  }

  /// Only the last rows of a gridded target, if `rows` is not 0.
  Task read(size_t rows) {
    Task task{.indices = model_.indices};
    for (size_t position = 0; position < model_.inputs.size(); ++position) {
      const KnownInput& known = model_.inputs[position];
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
      series = conform(std::move(series), known, label);
      known.values.check(series, {label, request_.trust_values});
      (position == 0 ? task.target : task.predictors.emplace_back()) =
          input_of(*recipe_.inputs()[position], position, std::move(series));
    }
    GuidanceInputs guidance = GuidanceInputs::at_hand(local_.guidance, task.target, monitor_);
    task.guidance = std::move(guidance.sources);
    for (const auto& more : {reading_notes(task), guidance.notes})
      notes_.insert(notes_.end(), more.begin(), more.end());
    for (const std::string& note : notes_) monitor_.say(note);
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
    for (const Guidance& source : task.guidance) {
      io::Checksum checksum;
      for (const Guidance::Start& start : source.starts)
        for (const auto* values : {&start.mean, &start.spread}) checksum.add(std::as_bytes(values->flat()));
      result.inputs.push_back({fmt::format("values read for the guidance {}", source.name), checksum.finish()});
    }
    return result;
  }

  const ModelRequest& request_;
  Monitor& monitor_;
  StoredModel model_;
  /// As the user names the files, and as they are on this machine.
  Recipe recipe_, local_;
  /// The inputs and the guidance whose files `--set` does not name, as positions among the recipe's sources.
  std::vector<size_t> open_, open_guidance_;
  std::unique_ptr<Forecaster> forecaster_;
  std::vector<std::string> files_, notes_;
};

}  // namespace

void forecast(const ModelRequest& request, const IssueOptions& issues, Monitor& monitor) {
  Operation(request, monitor).forecast(issues);
}

void update(const ModelRequest& request, Monitor& monitor) { Operation(request, monitor).update(); }

}  // namespace eofcast::app
