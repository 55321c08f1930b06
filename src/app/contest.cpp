#include "app/contest.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/output/csv.hpp"

namespace eofcast::app {
namespace {

/// An equation is a result in itself, so that of each stepwise regression is shown, with what its inputs are.
void keep_equations(const Study& study, const std::string& label, std::vector<Exhibit>& exhibits) {
  for (const Exhibit& exhibit : study.exhibits)
    if (!std::holds_alternative<Maps>(exhibit.content))
      exhibits.emplace_back(exhibit).title += fmt::format(" ({})", label);
}

}  // namespace

std::vector<std::string> rival_files(const Recipe& recipe, Monitor& monitor) {
  const std::vector<std::string>& given = recipe.settings.hindcast.rivals;
  return given.empty() ? given : io::resolve_files({.files = given}, {}, monitor);
}

Contest::Contest(const Plan& plan, const Task& task, Journal& journal, Monitor& monitor)
    : plan_(plan), task_(task), journal_(journal), monitor_(monitor), chosen_(task, plan.own.settings) {
  const Settings& own = plan.own.settings;
  for (const Variant& variant : plan.studies) {
    const HindcastSettings& hindcast = variant.settings.hindcast;
    if (hindcast.show != own.hindcast.show || hindcast.rivals != own.hindcast.rivals)
      throw UsageError(
          "hindcast.show and hindcast.rivals go with the run's own model; move them from [[compare]] to [hindcast]");
    if (hindcast.validation > 0) complete(validation_settings(variant.settings), training_period(variant.settings));
  }
  for (const std::string& path : rival_files(plan.own, monitor)) {
    Rival rival(path, task, own);
    if (std::ranges::count(rivals_, rival.name(), &Rival::name) > 0)
      throw UsageError("hindcast.rivals go by the names of their files, and two are called as {} is; rename one", path);
    rivals_.push_back(std::move(rival));
  }
}

void Contest::add(const Forecast& hindcast) {
  chosen_.add(hindcast);
  for (Rival& rival : rivals_) rival.add(hindcast);
}

Settings Contest::validation_settings(Settings settings) const {
  if (task_.seasonal()) throw UsageError("hindcast.validation counts steps, and the target has a season; remove it");
  const TimeAxis& time = task_.target.series.time;
  HindcastSettings& hindcast = settings.hindcast;
  const size_t rows = training_rows(time, hindcast), steps = hindcast.validation,
               leads = settings.forecast.leads.value();
  if (const size_t most = rows - 1 - time.trajectory_start(rows - 1); steps < leads || steps > most)
    throw UsageError("hindcast.validation: expected from {} steps, one for each lead, to {}; found {}", leads, most,
                     steps);
  hindcast.train_until = time.label(rows - steps - 1);
  // A bare date would cover the rest of its day.
  if (training_rows(time, hindcast) != rows - steps) hindcast.train_until += "T00:00:00";
  hindcast.show.clear();
  settings.model.free_run = false;
  return settings;
}

Task Contest::training_period(const Settings& settings) const {
  Task task = task_;
  Series& series = task.target.series;
  const size_t rows = training_rows(series.time, settings.hindcast);
  series.time = series.time.slice(0, rows);
  series.values = Matrix<float>::copy_of(series.values.view().row_range(0, rows));
  return task;
}

Verification Contest::validate(const Settings& settings) const {
  if (settings.hindcast.validation == 0) return {};
  monitor_.say("Fitting again without the validation steps, to score it on them");
  return run_study(training_period(settings), validation_settings(settings), {.refit = false, .journal = &journal_},
                   monitor_)
      .verification;
}

void Contest::hold(Study& own, const std::function<Study(size_t, StudyOptions)>& study) {
  const std::vector<Variant>& variants = plan_.studies;
  std::vector<Exhibit> exhibits = chosen_.exhibits();
  comparison_.add(variants.front().label, own.verification, validate(variants.front().settings));
  for (size_t index = 1; index < variants.size(); ++index) {
    const auto& [label, settings] = variants[index];
    // The equation is that of the fit to the whole record, which is the same however the hindcast was made.
    const bool has_equation = settings.model.kind == "stepwise" && label != variants[index - 1].label &&
                              settings.hindcast.refit_every == plan_.own.settings.hindcast.refit_every;
    const Study other = study(index, {.refit = has_equation});
    if (has_equation) keep_equations(other, label, own.exhibits);
    comparison_.add(label, other.verification, validate(settings));
  }
  for (const Rival& rival : rivals_) comparison_.add(rival.name(), rival.finish());
  const auto put_first = [&](std::vector<Exhibit> more) {
    exhibits.insert(exhibits.begin(), more.begin(), more.end());
  };
  if (task_.seasonal() && plan_.recipe.compares())
    put_first(year_exhibits(comparison_.years(task_.target), task_.target));
  if (plan_.recipe.compares()) {
    put_first(comparison_.exhibits_by_lead());
    put_first({comparison_.exhibit()});
  }
  own.exhibits.insert(own.exhibits.begin(), exhibits.begin(), exhibits.end());
}

void Contest::write(io::RunFolder& folder) const {
  if (!plan_.recipe.compares()) return;
  io::write_text(folder.draft("comparison.csv"), comparison_.csv());
  if (task_.seasonal()) {
    io::write_text(folder.draft("years.csv"), io::csv_text(comparison_.years(task_.target)));
  } else {
    io::write_text(folder.draft("comparison_by_lead.csv"), comparison_.csv_by_lead());
  }
}

}  // namespace eofcast::app
