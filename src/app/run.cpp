#include "app/run.hpp"

#include <algorithm>
#include <filesystem>

#include "app/contest.hpp"
#include "app/cpt_files.hpp"
#include "app/foreign_files.hpp"
#include "app/guidance_inputs.hpp"
#include "app/inputs.hpp"
#include "app/journal_file.hpp"
#include "app/plan.hpp"
#include "app/publication.hpp"
#include "app/published_skill.hpp"
#include "app/recipe/binding.hpp"
#include "app/score_tables.hpp"
#include "app/simulation_inputs.hpp"
#include "app/stored_model.hpp"
#include "app/summary.hpp"
#include "app/timeliness.hpp"
#include "app/workings_files.hpp"
#include "core/error.hpp"
#include "report/labels.hpp"
#include "report/report.hpp"
#include "study/study.hpp"

namespace eofcast::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* recipe_heading =
    "# Written by eofcast, with its defaults filled in. `eofcast run` on this file repeats the run.\n";

/// Every file that a run may write, but for its recipe.
std::vector<std::string> result_names() {
  return {"report.html",
          "bulletin.html",
          "forecast.nc",
          "hindcast.nc",
          "free-run.nc",
          "model.nc",
          "scores.csv",
          "summary.json",
          "comparison.csv",
          "comparison_by_lead.csv",
          "years.csv",
          "modes.nc",
          "weights.nc",
          "training.csv",
          "search.csv",
          "forecast-cpt.tsv",
          "hindcast-cpt.tsv",
          journal_name,
          "forecast-terciles-cpt.tsv",
          "hindcast-terciles-cpt.tsv",
          "scores_by_month.csv"};
}

bool searches(const Variant& study) { return !study.settings.search.method.empty(); }

class Run {
 public:
  Run(const Recipe& recipe, const RunOptions& options, Monitor& monitor)
      : options_(options), monitor_(monitor), folder_(options.out), journal_(folder_.path(journal_name)) {
    Recipe local = with_local_files(recipe, monitor);
    std::vector<std::string> files = input_files(local);
    local = with_local_simulations(std::move(local), files, monitor);
    std::ranges::move(rival_files(recipe, monitor), std::back_inserter(files));
    for (const std::string& name : result_names()) io::refuse_to_overwrite(folder_.path(name), files);
    io::refuse_to_overwrite(folder_.path("recipe.toml"), files);
    task_ = read_task(local, monitor, &decided_);
    check_newest(task_.target);
    for (Input& predictor : task_.predictors) check_newest(predictor);
    GuidanceInputs guidance = GuidanceInputs::to_fit(local.guidance, task_.target, monitor);
    task_.guidance = std::move(guidance.sources);
    notes_ = reading_notes(task_);
    notes_.insert(notes_.end(), guidance.notes.begin(), guidance.notes.end());
    task_.simulations = read_simulations(local, task_, notes_, monitor);
    for (const std::string& note : notes_) monitor.say(note);
    plan_ = make_plan(recipe, task_);
    for (Recipe* planned : {&plan_.recipe, &plan_.own}) guidance.settle(*planned);
    for (const Guidance& source : task_.guidance)
      monitor.say(describe_guidance(source, task_.target.series.time.calendar));
    for (const std::string& line : describe_plan(plan_, task_)) monitor.say(line);
    provenance_ = {"run", title_of(recipe, task_), recipe.simulated,
                   public_recipe_text(with_decisions(plan_.recipe, decided_)), checksums_of(files, monitor)};
    layout_ = layout_of(task_, local);
    publication_.emplace(recipe, task_, monitor);
    contest_.emplace(plan_, task_, journal_, monitor);
  }

  std::string carry_out() {
    study_ = own_study();
    if (study_.forecast && season_is_over(task_, *study_.forecast)) {
      study_.notes.push_back(past_season_note(task_, *study_.forecast));
      monitor_.say(study_.notes.back());
    }
    if (const std::string note = study_.forecast ? note_on_normal(plan_.own, *study_.forecast) : ""; !note.empty())
      monitor_.say(study_.notes.emplace_back(note));
    contest_->hold(study_, [&](size_t index, StudyOptions options) { return study(index, std::move(options)); });
    if (options_.team) options_.team->announce(std::nullopt);

    monitor_.stage("Writing the results", 1);
    write_forecasts();
    StoredModel{public_recipe_text(with_decisions(plan_.own, decided_)), std::move(known_), task_.indices,
                std::move(study_.model), study_.verification}
        .save(folder_.draft("model.nc"), provenance_);
    write_scores();
    if (!options_.model_only) {
      write_workings(study_, task_.target.series, provenance_, folder_);
      write_report();
      write_bulletin();
    }
    commit();
    monitor_.advance(1);
    monitor_.say(study_.forecast ? describe_forecasts(task_, study_.forecast->valid_time.front(), *study_.forecast)
                                 : no_forecast());
    if (!options_.model_only) monitor_.say(fmt::format("Results are in {}; start with report.html", options_.out));

    std::string text = score_text(study_.verification, layout_.variable.units);
    if (!plan_.recipe.compares()) return text;
    const Exhibit exhibit = contest_->comparison().exhibit();
    return fmt::format("{}\n{}\n\n{}", text, exhibit.caption, aligned_text(std::get<Table>(exhibit.content)));
  }

  /// After `carry_out`.
  void summarise(OverviewSheet& sheet) const {
    const Verification& scores = study_.verification;
    sheet.season = describe(task_.target.season.value_or(Season{}));
    sheet.verdict = scores.verdict + (study_.forecast ? "" : " " + no_forecast());
    sheet.rpss = scores.score(scores.model, "all", 0, "rpss");
    sheet.correlation = scores.score(scores.model, "all", 0, "acc");
    if (study_.forecast) add_map(bulletin(), sheet);
  }

  std::string overview(const std::vector<OverviewSheet>& sheets) const {
    const Recipe& recipe = plan_.recipe;
    return render_overview({.title = recipe.title.empty() ? report::variable_label(layout_.variable) : recipe.title,
                            .simulated = recipe.simulated,
                            .task = task_,
                            .verification = Verification(),
                            .version = version(),
                            .boundaries = &publication_->boundaries()},
                           recipe.bulletin.issuer, sheets);
  }

 private:
  void check_newest(Input& input) {
    PlausibleValues values = PlausibleValues::of_checked(input.series, {input.label, options_.trust_values});
    known_.push_back(KnownInput::of(input.series, std::move(values)));
  }

  Study study(size_t index, StudyOptions options) {
    const Variant& variant = plan_.studies[index];
    if (plan_.recipe.compares())
      monitor_.say(
          fmt::format("{} of {}: {}, seed {}", index + 1, plan_.studies.size(), variant.label, variant.settings.seed));
    options.journal = &journal_;
    if (options_.team && searches(variant)) {
      options_.team->announce(index);
      options.ranks = options_.team;
    }
    return run_study(task_, variant.settings, options, monitor_);
  }

  io::ForecastWriter writer(const std::string& name, const std::string& content) {
    io::ForecastLayout layout = layout_;
    layout.attributes = provenance_.attributes(content);
    layout.normals = content == "forecast";
    if (layout.normals) layout.scores = scores_to_publish(task_, study_.verification);
    if (content == "hindcast" && plan_.own.settings.hindcast.leave_out > 0)
      layout.attributes.emplace_back("validation", "leave-out: each year's model was also trained on later years");
    if (content == "free run") layout.attributes.emplace_back("train_until", plan_.own.settings.hindcast.train_until);
    return {folder_.draft(name), std::move(layout)};
  }

  Study own_study() {
    if (options_.model_only)
      return study(0, {.on_hindcast = [&](const Forecast& hindcast) { contest_->add(hindcast); }});
    io::ForecastWriter hindcasts = writer("hindcast.nc", "hindcast");
    CptFiles cpt(layout_);
    Study result = study(0, {.on_hindcast = [&](const Forecast& hindcast) {
                           hindcasts.add(hindcast);
                           contest_->add(hindcast);
                           if (task_.seasonal()) cpt.add(hindcast);
                         }});
    hindcasts.close(notes_with(result));
    cpt.write("hindcast", folder_);
    return result;
  }

  void write_forecasts() {
    if (study_.forecast) {
      io::ForecastWriter file = writer("forecast.nc", "forecast");
      file.add(*study_.forecast);
      file.close(notes_with(study_));
      CptFiles cpt(layout_);
      if (task_.seasonal()) cpt.add(*study_.forecast);
      cpt.write("forecast", folder_);
    }
    if (study_.free_run) {
      io::ForecastWriter file = writer("free-run.nc", "free run");
      file.add(*study_.free_run);
      file.add_by_lead("_rmse", "root mean squared error over the domain", study_.free_run_rmse);
      file.close(notes_with(study_));
    }
  }

  void write_scores() {
    std::vector<Score> scores = study_.verification.scores;
    if (plan_.recipe.compares()) std::ranges::move(contest_->comparison().scores(), std::back_inserter(scores));
    contest_->write(folder_);
    io::write_text(folder_.draft("scores.csv"), scores_csv(scores));
    if (const auto& monthly = study_.verification.by_start_month; !monthly.empty())
      io::write_text(folder_.draft("scores_by_month.csv"), monthly_scores_csv(monthly));
  }

  std::string no_forecast() const {
    return "There is no forecast yet, since its predictors have not all arrived: " + joined(study_.awaited, "; ") + ".";
  }

  std::vector<std::string> notes_with(const Study& study) const {
    std::vector<std::string> notes = notes_;
    notes.insert(notes.end(), study.notes.begin(), study.notes.end());
    return notes;
  }

  void write_report() {
    io::write_text(folder_.draft("report.html"),
                   render_report({.title = provenance_.title,
                                  .simulated = provenance_.simulated,
                                  .task = task_,
                                  .verification = study_.verification,
                                  .forecast = study_.forecast ? &*study_.forecast : nullptr,
                                  .reference = study_.forecast ? &study_.forecast->reference : nullptr,
                                  .no_forecast = study_.forecast ? "" : no_forecast(),
                                  .exhibits = std::move(study_.exhibits),
                                  .notes = notes_with(study_),
                                  .recipe = public_recipe_text(plan_.recipe),
                                  .version = version(),
                                  .boundaries = &publication_->boundaries()}));
  }

  void write_bulletin() {
    const bool is_wanted = task_.seasonal() || plan_.recipe.bulletin != BulletinRecipe();
    if (!study_.forecast || (!is_wanted && study_.forecast->heatwaves.chances.empty())) return;
    io::write_text(folder_.draft("bulletin.html"), render_bulletin(bulletin()));
  }

  Bulletin bulletin() const {
    return publication_->bulletin(task_, *study_.forecast, study_.verification, notes_with(study_));
  }

  /// Takes the first name that holds neither this run's input nor a recipe that a person wrote.
  void write_recipe(std::vector<std::string>& outdated) {
    const std::string text = recipe_heading + public_recipe_text(plan_.recipe);
    bool written = false;
    for (int attempt = 0; attempt < 2 || !written; ++attempt) {
      const std::string name = attempt == 0   ? "recipe.toml"
                               : attempt == 1 ? "recipe-used.toml"
                                              : fmt::format("recipe-used-{}.toml", attempt);
      std::error_code absent;
      const bool exists = fs::exists(folder_.path(name), absent);
      const std::string held = exists ? io::read_text(folder_.path(name)) : "";
      const bool is_input = fs::equivalent(folder_.path(name), options_.recipe_path, absent);
      if (is_input || (exists && !held.starts_with(recipe_heading))) {
        written = written || held == text;
      } else if (written) {
        outdated.push_back(name);
      } else {
        io::write_text(folder_.draft(name), text);
        if (attempt > 0)
          monitor_.say(fmt::format("recipe.toml is left as it is; the recipe used is saved as {}", name));
        written = true;
      }
    }
  }

  void commit() {
    std::vector<std::string> results = result_names();
    if (std::ranges::any_of(plan_.studies, searches)) std::erase(results, journal_name);
    std::vector<std::string> outdated = results;
    write_recipe(outdated);
    const std::string summary =
        summary_json({.status = study_.forecast ? "ok" : "hindcast-only",
                      .provenance = provenance_,
                      .layout = layout_,
                      .verification = study_.verification,
                      .issued = study_.forecast ? format_instant(study_.forecast->init, layout_.calendar) : "",
                      .train_until = plan_.own.settings.hindcast.train_until,
                      .awaited = study_.awaited,
                      .notes = notes_with(study_),
                      .files = folder_.drafted(),
                      .training_steps = monitor_.training_steps(),
                      .training_seconds = monitor_.training_seconds(),
                      .seconds = clock_seconds() - started_});
    // Last, so that a new summary.json vouches for the files before it.
    io::write_text(folder_.draft("summary.json"), summary);
    monitor_.check();
    commit_results(folder_, results, outdated, monitor_);
  }

  const RunOptions& options_;
  Monitor& monitor_;
  double started_ = clock_seconds();
  io::RunFolder folder_;
  JournalFile journal_;
  Task task_;
  std::vector<io::Source> decided_;
  std::vector<KnownInput> known_;
  std::vector<std::string> notes_;
  Plan plan_;
  Provenance provenance_;
  io::ForecastLayout layout_;
  std::optional<Publication> publication_;
  Study study_;
  std::optional<Contest> contest_;
};

}  // namespace

std::string run(const Recipe& recipe, const RunOptions& options, Monitor& monitor) {
  return Run(recipe, options, monitor).carry_out();
}

std::string run(const std::vector<OutlookRecipe>& outlooks, const RunOptions& options, Monitor& monitor) {
  if (outlooks.size() == 1) return run(outlooks.front().recipe, options, monitor);
  const auto path_of = [&](const std::string& name) { return (fs::path(options.out) / name).string(); };
  if (fs::exists(path_of("model.nc")))
    throw UsageError("{} holds a run of one outlook, whose results would stay beside these; choose another --out",
                     options.out);
  std::vector<OverviewSheet> sheets;
  std::string text;
  for (const OutlookRecipe& outlook : outlooks) {
    monitor.say(fmt::format("Outlook {} of {}: {}", sheets.size() + 1, outlooks.size(), outlook.folder));
    RunOptions own = options;
    own.out = path_of(outlook.folder);
    Run one(outlook.recipe, own, monitor);
    text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", outlook.folder, one.carry_out());
    one.summarise(sheets.emplace_back(OverviewSheet{outlook.folder, outlook.lead}));
    if (sheets.size() < outlooks.size()) continue;
    io::Replacement page(path_of("outlooks.html"));
    io::write_text(page.draft(), one.overview(sheets));
    page.commit();
  }
  monitor.say(fmt::format("{} sets them side by side", path_of("outlooks.html")));
  return text;
}

void serve(const Recipe& recipe, Team& team, Monitor& monitor) {
  // By its first announcement, the first rank has checked the data and fetched any URL.
  std::optional<size_t> index = team.await(monitor);
  if (!index) return;
  Task task = read_task(recipe, monitor);
  task.guidance = GuidanceInputs::to_fit(with_local_files(recipe, monitor).guidance, task.target, monitor).sources;
  const Plan plan = make_plan(recipe, task);
  for (; index; index = team.await(monitor)) serve_study(task, plan.studies.at(*index).settings, team, monitor);
}

}  // namespace eofcast::app
