#include "study/study.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "learn/portfolio.hpp"
#include "learn/pretrained/pretraining.hpp"
#include "study/blend_exhibits.hpp"
#include "study/forecaster.hpp"
#include "study/guidance_scores.hpp"
#include "study/issuer.hpp"
#include "study/modal_exhibits.hpp"
#include "study/notes.hpp"
#include "study/plan.hpp"
#include "study/search/search.hpp"
#include "study/simulation_scores.hpp"
#include "study/tide_exhibits.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast {
namespace {

template <class T>
void append(std::vector<T>& items, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(items));
}

/// Goes through a schedule: fits, hindcasts and scores round by round, then fits to the whole record and forecasts.
class Walk {
 public:
  Walk(const Task& record, const Settings& settings, const std::string& winner, Study& study, Monitor& monitor)
      : record_(record),
        settings_(settings),
        study_(study),
        monitor_(monitor),
        leads_(*settings.forecast.leads),
        learners_(learners_of(settings, shape_of(record, settings).simulated(record.simulations != nullptr), winner)),
        schedule_(Schedule::of(record, settings)) {
    if (Learner* part = pretrained_part(learners_)) part->pretraining = pretrain(part->settings);
  }

  void hindcast(const StudyOptions& options) {
    const Series& series = record_.target.series;
    const std::vector<Round>& rounds = schedule_.hindcasts;
    study_.notes.push_back(describe(schedule_, settings_.hindcast));
    const ScorerSetup setup{name(),
                            series.variable,
                            series.space,
                            record_.indices,
                            series.time.calendar,
                            leads_,
                            record_.seasonal() ? 1 : static_cast<size_t>(*settings_.hindcast.every),
                            record_.seasonal(),
                            settings_.verify};
    Scorer scorer(setup);
    GuidanceScores sources(record_, setup);
    SimulationScores simulations(record_, leads_);
    Attendance attendance(series.space);
    double cases = 0;
    for (const Round& round : rounds) cases += static_cast<double>(round.fit.cases.size());
    for (size_t i = 0; i < rounds.size(); ++i) {
      // Where evidence gathers, the first fit is the one that the hindcasts can show at work.
      const bool shown = i == 0 && schedule_.cumulative;
      const Pipeline pipeline = fit(rounds[i], i == 0 ? "Training" : nullptr, shown);
      if (i == 0) monitor_.stage("Hindcasts", cases);
      // Only what the next fit will have seen may count as evidence for it.
      const size_t known_rows = (i + 1 < rounds.size() ? rounds[i + 1] : schedule_.last).fit.training.end;
      simulations.begin_round(pipeline, *evidence_, learners_);
      ModalExhibits modal(record_, pipeline, rounds[i].fit.training.end);
      // A year that is left out must not learn from the errors of its neighbours.
      Issuer issuer(pipeline, record_, settings_, settings_.hindcast.leave_out > 0 ? series.time.size() : 0);
      for (const Case issue : rounds[i].fit.cases) {
        Matrix<float> error_in_modes;
        const Forecast forecast =
            issuer.issue(issue, [&](const History& history, const auto& parts, const Matrix<float>& blend) {
              if (schedule_.cumulative && issue.row >= evidence_->entries().back().issue.row + schedule_.evidence_gap)
                evidence_->add(pipeline.parts.frame, issue, history, parts, known_rows);
              simulations.add(pipeline.parts.frame, issue, parts, blend);
              error_in_modes = modal.add(issue.row, blend, issuer.anomalies());
            });
        scorer.add({forecast, forecast.reference, issue.outcome(leads_), error_in_modes});
        sources.add(pipeline, issue, forecast);
        attendance.add(forecast.field.mean.row(0), issue.outcome(1).row(0));
        if (options.on_hindcast) options.on_hindcast(forecast);
        monitor_.advance(1);
        monitor_.check();
      }
      if (shown) append(study_.exhibits, modal.finish(settings_, learners_.front(), study_, monitor_));
    }
    tell(attendance.notes());
    study_.verification = scorer.finish();
    std::vector<Exhibit> gains = simulations.finish();
    if (!gains.empty()) tell({simulations.summary()});
    study_.exhibits.insert(study_.exhibits.begin(), gains.begin(), gains.end());
    append(study_.exhibits, sources.finish(study_.verification));
    for (const Input& predictor : record_.predictors)
      if (predictor.known_ahead)
        study_.verification.verdict += fmt::format(" The scores assume that {} was known ahead.", predictor.label);
    if (settings_.hindcast.leave_out > 0)
      study_.verification.verdict += " This is cross-validation, which trains on later years too.";
  }

  void forecast() {
    const Pipeline pipeline = fit(schedule_.last, "Final training", !schedule_.cumulative);
    evidence_.reset();
    const Frame& frame = pipeline.parts.frame;
    const Case next{&record_, last_observed_row(record_)};
    if (const size_t ready = last_ready_row(record_, frame); ready > next.row) {
      const int year = year_of(next.target().time, next.row);
      study_.notes.push_back(
          fmt::format("The target's record ends with {}, so the next season is that of {}. The predictors reach on to "
                      "{}; the stored model can forecast those years by their issue times.",
                      year, year + 1, year + 1 + (ready - next.row)));
    }
    study_.awaited = frame.awaited(next);
    if (study_.awaited.empty()) {
      study_.forecast = Issuer(pipeline, record_, settings_).publish(next);
      tell(late_data(pipeline, next));
    }
    study_.model = save_forecaster(pipeline, record_);
  }

  void tell(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) monitor_.say(study_.notes.emplace_back(note));
  }

 private:
  std::shared_ptr<const pretrained::Pretraining> pretrain(const ModelSettings& model) const {
    TaskShape shape = shape_of(record_, settings_);
    shape.training_rows = schedule_.hindcasts.front().fit.training.size();
    return pretrained::Pretraining::of(*record_.simulations,
                                       {model, settings_.transform, shape, Random(settings_.seed).fork("simulations")},
                                       monitor_);
  }

  /// A reference that a setting has changed must not pass for the reference itself.
  std::string name() const {
    const bool changed =
        learners_.size() == 1 && learners_[0].kind->is(ModelKind::reference) && !settings_.transform.seasonal_cycle;
    return (learners_.size() == 1 ? learners_[0].kind->name : settings_.model.kind) +
           (changed ? " without a cycle" : "");
  }

  /// Without a stage, it goes on within the one that has begun.
  Pipeline fit(const Round& round, const char* stage, bool shown) {
    if (stage != nullptr) {
      monitor_.stage(fmt::format("{} to {}", stage, record_.target.series.time.label(round.fit.training.end - 1)),
                     static_cast<double>(learners_.size() * (round.validation.size() + 1)));
    }
    if (!evidence_ || !schedule_.cumulative)
      evidence_.emplace(record_, learners_, leads_, settings_.forecast.members > 0);
    std::vector<Exhibit> exhibits;
    Pipeline pipeline = Pipeline::fit(record_, round, *evidence_,
                                      {learners_, settings_, monitor_, stage != nullptr, shown ? &exhibits : nullptr});
    if (!shown) return pipeline;
    append(study_.notes, describe_fit(record_, pipeline, round.fit.training));
    append(study_.exhibits, blend_exhibits(pipeline, learners_, *evidence_));
    append(study_.exhibits, std::move(exhibits));
    append(study_.exhibits, tide_exhibits(pipeline.normals.climatology, record_.target.series));
    return pipeline;
  }

  const Task& record_;
  const Settings& settings_;
  Study& study_;
  Monitor& monitor_;
  size_t leads_;
  std::vector<Learner> learners_;
  Schedule schedule_;
  std::optional<Evidence> evidence_;
};

}  // namespace

Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor) {
  Study study;
  std::string genome;
  if (!settings.search.method.empty()) {
    Winner winner = search_model(task, settings, options, monitor);
    genome = std::move(winner.genome);
    study.trials = std::move(winner.trials);
    study.notes = std::move(winner.notes);
    study.exhibits = std::move(winner.exhibits);
  }
  const std::shared_ptr<const Task> record = record_of(task, settings);
  Walk walk(*record, settings, genome, study, monitor);
  if (task.seasonal()) walk.tell(record->target.series.notes);
  walk.hindcast(options);
  if (options.refit) walk.forecast();
  if (options.refit && !genome.empty()) study.model.put(winner_entry, genome);
  return study;
}

void serve_study(const Task& task, const Settings& settings, Ranks& ranks, Monitor& monitor) {
  if (!settings.search.method.empty()) serve_search(task, settings, ranks, monitor);
}

}  // namespace eofcast
