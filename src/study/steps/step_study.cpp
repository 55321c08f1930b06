#include "study/steps/step_study.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "study/search/search.hpp"
#include "study/steps/blend_exhibits.hpp"
#include "study/steps/modal_exhibits.hpp"
#include "study/steps/notes.hpp"
#include "study/steps/plan.hpp"

namespace eofcast::steps {
namespace {

template <class T>
void append(std::vector<T>& items, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(items));
}

/// Fits to ever longer stretches of the record. The forecasts that follow each fit are out of sample, and once
/// verified they are the evidence on which the next fit is blended and calibrated: first within the training
/// period, then through the test period, and at last for the whole record.
class Walk {
 public:
  Walk(const Task& task, const Settings& settings, std::vector<Learner> learners, Monitor& monitor)
      : task_(task),
        series_(task.target.series),
        settings_(settings),
        monitor_(monitor),
        leads_(*settings.forecast.leads),
        training_rows_(training_rows(series_.time, settings.hindcast)),
        learners_(std::move(learners)),
        evidence_(task, learners_, leads_, settings.forecast.members > 0) {}

  void gather_evidence() {
    std::vector<size_t> cuts = inner_cuts(series_, training_rows_, learners_.size() > 1);
    cuts.push_back(training_rows_);
    for (size_t i = 0; i + 1 < cuts.size(); ++i) {
      const Parts parts = fit("Calibration fit", cuts[i]);
      std::vector<size_t> rows;
      for (size_t row = cuts[i] - 1; row + 1 < cuts[i + 1]; row += evidence_gap(parts.frame)) rows.push_back(row);
      monitor_.stage("Calibration forecasts", static_cast<double>(rows.size()));
      HistoryStream stream = parts.histories(task_);
      for (const size_t row : rows) {
        learn_from(parts.frame, stream, row, parts.forecast(stream.at(row, leads_)), training_rows_);
        step();
      }
    }
  }

  void hindcast(const StudyOptions& options, Study& study) {
    std::vector<size_t> rows;
    for (size_t row = training_rows_ - 1; row + leads_ < series_.time.size(); row += *settings_.hindcast.every)
      rows.push_back(row);
    Scorer scorer({settings_.model.kind, series_.variable, series_.space, task_.indices, series_.time.calendar, leads_,
                   static_cast<size_t>(*settings_.hindcast.every), false, settings_.verify});
    const size_t spell = settings_.hindcast.refit_every > 0 ? settings_.hindcast.refit_every : rows.size();
    for (size_t first = 0; first < rows.size(); first += spell) {
      const size_t end = std::min(first + spell, rows.size());
      const Pipeline pipeline = calibrated("Training", rows[first] + 1);
      if (first == 0) {
        append(study.notes, describe_fit(task_, pipeline, settings_.model.kind, training_rows_));
        append(study.exhibits, blend_exhibits(pipeline, learners_, evidence_));
      }
      ModalExhibits modal(task_, pipeline);
      // Only what the next fit will have seen may count as evidence for it.
      const size_t next_fit = end < rows.size() ? rows[end] + 1 : series_.time.size();
      issue_hindcasts(pipeline, {rows.data() + first, rows.data() + end}, next_fit, options, scorer, modal);
      if (first == 0) append(study.exhibits, modal.finish(settings_.model.free_run, study));
    }
    study.verification = scorer.finish();
  }

  void forecast(Study& study) {
    const size_t row = series_.time.size() - 1;
    const Pipeline pipeline = calibrated("Final training", row + 1);
    {
      HistoryStream stream = pipeline.parts.histories(task_);
      const History& history = stream.at(row, leads_);
      study.forecast = pipeline.issue(task_, row, pipeline.blend.apply(pipeline.parts.forecast(history)), settings_);
      study.reference = study.forecast->reference = pipeline.reference(task_, row, history);
    }
    for (const std::string& note : late_data(task_, row)) {
      monitor_.say(note);
      study.notes.push_back(note);
    }
    study.model = save_forecaster(pipeline, series_, series_.time.stamps.front());
  }

 private:
  Parts fit(const char* stage, size_t rows) {
    monitor_.stage(fmt::format("{} to {}", stage, series_.time.label(rows - 1)), static_cast<double>(learners_.size()));
    return Parts::fit(task_, rows, learners_, settings_, monitor_);
  }

  Pipeline calibrated(const char* stage, size_t rows) {
    return Pipeline::calibrate(fit(stage, rows), evidence_, task_, rows, settings_);
  }

  /// The rows between two issues that serve as evidence. Closer ones would cost time and add little.
  size_t evidence_gap(const Frame& frame) const {
    return std::max<size_t>(1, training_rows_ / (frame.is_small() ? 5000 : 700));
  }

  void step() {
    monitor_.advance(1);
    monitor_.check();
  }

  void learn_from(const Frame& frame, const HistoryStream& stream, size_t row, std::vector<Matrix<float>> parts,
                  size_t known_rows) {
    Matrix<float> observed(leads_, frame.places(), missing_value);
    stream.anomalies().read_observed(row + 1, 0, observed.view().row_range(0, std::min(leads_, known_rows - row - 1)));
    evidence_.add(frame, row, std::move(parts), observed);
  }

  void issue_hindcasts(const Pipeline& pipeline, std::span<const size_t> rows, size_t next_fit,
                       const StudyOptions& options, Scorer& scorer, ModalExhibits& modal) {
    monitor_.stage("Hindcasts", static_cast<double>(rows.size()));
    const Frame& frame = pipeline.parts.frame;
    HistoryStream stream = pipeline.parts.histories(task_);
    for (const size_t row : rows) {
      const History& history = stream.at(row, leads_);
      std::vector<Matrix<float>> parts = pipeline.parts.forecast(history);
      if (row >= evidence_.issues().back().row + evidence_gap(frame)) learn_from(frame, stream, row, parts, next_fit);
      const Matrix<float> anomalies = pipeline.blend.apply(std::move(parts));
      const Matrix<float> error_in_modes = modal.add(row, anomalies, stream.anomalies());
      Forecast forecast = pipeline.issue(task_, row, anomalies, settings_);
      forecast.reference = pipeline.reference(task_, row, history);
      scorer.add({forecast, forecast.reference, series_.values.view().row_range(row + 1, leads_), error_in_modes});
      if (options.on_hindcast) options.on_hindcast(forecast);
      step();
    }
  }

  const Task& task_;
  const Series& series_;
  const Settings& settings_;
  Monitor& monitor_;
  size_t leads_, training_rows_;
  std::vector<Learner> learners_;
  Evidence evidence_;
};

}  // namespace

Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor) {
  Study study;
  Settings chosen = settings;
  if (!settings.search.method.empty()) {
    Winner winner = search_model(task, settings, options, monitor);
    chosen.model = std::move(winner.model);
    study.notes = std::move(winner.notes);
    study.exhibits = std::move(winner.exhibits);
  }
  Walk walk(task, chosen, portfolio(chosen.model, shape_of(task, chosen)), monitor);
  walk.gather_evidence();
  walk.hindcast(options, study);
  if (options.refit) walk.forecast(study);
  return study;
}

}  // namespace eofcast::steps
