#include "study/seasonal/seasonal_study.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "study/seasonal/forecaster.hpp"
#include "study/seasonal/issuer.hpp"
#include "study/seasonal/schedule.hpp"

namespace eofcast::seasonal {
namespace {

void check_kind(const std::string& kind, const Task& task) {
  const auto among = [&](std::initializer_list<std::string_view> kinds) { return std::ranges::count(kinds, kind) > 0; };
  if (among({"auto", "climatology", "persistence", "damped-persistence"})) return;
  if (!among({"ridge", "pcr", "cca", "stepwise", "ga-mlp", "mlp"})) {
    throw UsageError(
        "model.kind = \"{}\" forecasts step by step, but the target has a season; use auto, climatology, persistence, "
        "damped-persistence, ridge, pcr, cca, stepwise, ga-mlp or mlp, or remove target.season",
        kind);
  }
  if (task.predictors.empty())
    throw UsageError(
        "model.kind = \"{}\" needs a predictor for a seasonal target, found none; add a [[predictor]] table", kind);
}

void check(const Settings& settings, const Task& task) {
  check_kind(settings.model.kind, task);
  if (const int leads = settings.forecast.leads.value_or(1); leads != 1) {
    throw UsageError(
        "forecast.leads: expected 1 for a target with a season, found {}; for more notice, give the predictors "
        "an earlier season",
        leads);
  }
  if (settings.search != SearchSettings{}) {
    throw UsageError(
        "[search] is for step-by-step tasks, but the target has a season; remove it, since seasonal kinds tune "
        "themselves within each fit");
  }
  if (const HindcastSettings& hindcast = settings.hindcast;
      hindcast.leave_out > 0 && (!hindcast.train_until.empty() || hindcast.refit_every > 0)) {
    throw UsageError(
        "hindcast.leave_out predicts every year from a fit of its own, so it cannot go with hindcast.train_until or "
        "hindcast.refit_every; remove it, or else remove those (or set them to \"\" and 0)");
  }
  if (settings.seasonal.leave < settings.seasonal.enter) {
    throw UsageError("seasonal.leave: expected at least seasonal.enter = {}, found {}", settings.seasonal.enter,
                     settings.seasonal.leave);
  }
  for (const int predictor : settings.seasonal.model_output) {
    if (static_cast<size_t>(predictor) > task.predictors.size())
      throw UsageError("seasonal.model_output: expected the number of one of the {} predictors, found {}",
                       task.predictors.size(), predictor);
  }
}

void append(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
}

/// How many of the tested years each place had a hindcast in, and an observation.
class Attendance {
 public:
  explicit Attendance(const Space& space) : space_(space), forecast_(space.size()), observed_(space.size()) {}

  void add(std::span<const float> forecast, std::span<const float> observed) {
    ++years_;
    for (size_t place = 0; place < space_.size(); ++place) {
      forecast_[place] += std::isnan(forecast[place]) ? 0 : 1;
      observed_[place] += std::isnan(observed[place]) ? 0 : 1;
    }
  }

  std::vector<std::string> notes() const {
    std::vector<size_t> never, at_times, unobserved;
    for (size_t place = 0; place < space_.size(); ++place) {
      if (forecast_[place] < years_) (forecast_[place] == 0 ? never : at_times).push_back(place);
      if (forecast_[place] > 0 && observed_[place] == 0) unobserved.push_back(place);
    }
    std::vector<std::string> notes;
    note_places(notes, never, space_, "the target", "there is no hindcast, for too few complete seasons to train on");
    note_places(notes, at_times, space_, "the target",
                "some years have no hindcast, for too few complete seasons to train on");
    note_places(notes, unobserved, space_, "the target", "no tested year has a complete season, so nothing is scored");
    return notes;
  }

 private:
  const Space& space_;
  size_t years_ = 0;
  std::vector<size_t> forecast_, observed_;
};

void hindcast(const Record& record, const Task& task, const Settings& settings, const StudyOptions& options,
              Study& study, Monitor& monitor) {
  const Source& target = record.layout().target;
  const std::vector<Round> rounds = schedule(record, settings.hindcast);
  study.notes.push_back(describe(rounds, settings.hindcast));
  Scorer scorer({.model = settings.model.kind,
                 .variable = target.variable,
                 .space = target.space,
                 .indices = task.indices,
                 .calendar = record.calendar(),
                 .seasonal = true,
                 .settings = settings.verify});
  Attendance attendance(target.space);
  monitor.stage("hindcast", rounds.size());
  for (const Round& round : rounds) {
    const bool last_fit = !options.refit && &round == &rounds.back();
    const Pipeline pipeline =
        Pipeline::fit(record.layout(), round.training, settings, monitor, last_fit ? &study.exhibits : nullptr);
    const Issuer issuer(pipeline, record, task.indices, settings);
    if (last_fit) append(study.notes, issuer.notes(nullptr));
    for (const Example& example : round.predicted) {
      monitor.check();
      const Forecast forecast = issuer.forecast(example.outlook);
      const Reference reference = issuer.reference(example.outlook);
      scorer.add({forecast, reference, {example.target.data(), 1, example.target.size()}});
      attendance.add(forecast.field.mean.row(0), example.target);
      if (options.on_hindcast) options.on_hindcast(forecast);
    }
    monitor.advance(1);
  }
  for (const std::string& note : attendance.notes()) monitor.say(study.notes.emplace_back(note));
  study.verification = scorer.finish();
  if (settings.hindcast.leave_out > 0)
    study.verification.verdict += " This is cross-validation, which trains on later years too.";
}

void forecast_next(const Record& record, const Task& task, const Settings& settings, Study& study, Monitor& monitor) {
  monitor.stage("refit on the whole record", 1);
  const Pipeline pipeline = Pipeline::fit(record.layout(), record.examples(), settings, monitor, &study.exhibits);
  monitor.advance(1);
  study.model = stored_model(pipeline, record);
  const Issuer issuer(pipeline, record, task.indices, settings);
  const int year = record.last_year() + 1;
  study.awaited = issuer.awaited(year);
  const std::optional<Outlook> outlook = study.awaited.empty() ? record.outlook(year) : std::nullopt;
  append(study.notes, issuer.notes(outlook ? &*outlook : nullptr));
  if (const int newest = record.newest_year(); newest > year) {
    study.notes.push_back(
        fmt::format("The target's record ends with {}, so the next season is that of {}. The predictors reach on to "
                    "{}; the stored model can forecast those years by their issue times.",
                    year - 1, year, newest));
  }
  if (!outlook) return;
  study.forecast = issuer.forecast(*outlook);
  study.reference = issuer.reference(*outlook);
}

}  // namespace

Settings complete(Settings settings, const Task& task) {
  check(settings, task);
  const Record record(task, settings.seasonal);
  settings.forecast.leads = 1;
  settings.hindcast.every = settings.hindcast.every.value_or(1);
  if (settings.hindcast.train_until.empty() && settings.hindcast.leave_out == 0)
    settings.hindcast.train_until = fmt::format("{:04}", default_train_until(record));
  // A hindcast that cannot be made should fail before any work is done.
  schedule(record, settings.hindcast);
  return settings;
}

Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor) {
  const Record record(task, settings.seasonal);
  Study study;
  study.notes = record.notes();
  for (const std::string& note : study.notes) monitor.say(note);
  hindcast(record, task, settings, options, study, monitor);
  if (options.refit) forecast_next(record, task, settings, study, monitor);
  return study;
}

}  // namespace eofcast::seasonal
