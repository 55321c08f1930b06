#include <algorithm>

#include "core/error.hpp"
#include "study/steps/notes.hpp"
#include "study/steps/step_study.hpp"

namespace eofcast::steps {
namespace {

/// The window and the longest trailing mean.
size_t longest_look(const Parts& parts) {
  return std::max(parts.lookback(), parts.frame.spans.empty() ? 1 : parts.frame.spans.back());
}

/// The share of the `span` rows before `end` that hold any value.
double share_with_data(const Series& series, size_t end, size_t span) {
  const size_t first = end - std::min(end, span);
  size_t filled = 0;
  for (size_t row = first; row < end; ++row) filled += has_value(series.values.row(row)) ? 1 : 0;
  return static_cast<double>(filled) / static_cast<double>(end - first);
}

class StepForecaster final : public Forecaster {
 public:
  StepForecaster(const Archive& archive, Settings settings)
      : settings_(std::move(settings)),
        pipeline_(Pipeline::load(archive, settings_)),
        first_stamp_(archive.get<Instant>("first_stamp")),
        usual_share_(archive.get<double>("share_with_data")) {}

  size_t rows_needed() const override {
    // Persistence carries the last observation forward however old it is.
    return settings_.model.kind == "persistence" ? 0 : rows_seen() + Anomalies::gap_memory;
  }

  void forecast(const Task& task, std::optional<Period> issues, const std::function<void(const Forecast&)>& on_forecast,
                Monitor& monitor) const override {
    const TimeAxis& time = task.target.series.time;
    const size_t first = issues ? time.rows_before(issues->start) : time.size() - 1;
    const size_t end = issues ? time.rows_before(issues->end) : time.size();
    if (first >= end)
      throw DataError("no issue time lies in the range asked for: the data run from {} to {}", time.label(0),
                      time.label(time.size() - 1));
    check_history(time, first + 1);
    check_gaps(task.target.series, end);
    for (const std::string& note : late_data(task, end - 1)) monitor.say(note);

    monitor.stage("Forecasts", static_cast<double>(end - first));
    HistoryStream stream = pipeline_.parts.histories(task);
    for (size_t row = first; row < end; ++row) {
      monitor.check();
      const History& history = stream.at(row, *settings_.forecast.leads);
      on_forecast(pipeline_.issue(task, row, pipeline_.blend.apply(pipeline_.parts.forecast(history)), settings_));
      monitor.advance(1);
    }
  }

  Archive updated(const Task& task, Monitor& monitor) const override {
    const TimeAxis& time = task.target.series.time;
    const auto leads = static_cast<size_t>(*settings_.forecast.leads);
    // Linear models are fitted afresh, so the newer steps alone would replace decades of learning.
    const bool whole = time.stamps.front() <= first_stamp_;
    const std::string record = fmt::format("the data run from {} to {}", time.label(0), time.label(time.size() - 1));
    if (!whole && std::ranges::none_of(pipeline_.parts.models, &Model::trains_on)) {
      throw DataError(
          "a model without a network is fitted again by an update, which needs the whole record from {} on, but {}",
          format_instant(first_stamp_, time.calendar), record);
    }
    if (const size_t needed = 2 * (pipeline_.parts.lookback() + leads); time.size() < needed)
      throw DataError("an update needs at least {} steps, but {}; give the earlier files too", needed, record);
    if (!whole && pipeline_.parts.models.size() > 1)
      monitor.say(
          "The data start later than the model's record, so its networks train on and its linear parts are kept.");
    Pipeline pipeline = pipeline_;
    const Training training(pipeline.parts.frame, task, {time.size(), leads, Random(settings_.seed).fork(time.size())},
                            monitor);
    monitor.stage("Training on", static_cast<double>(pipeline.parts.models.size()));
    for (ModelPointer& model : pipeline.parts.models) {
      if (whole || model->trains_on()) model = model->updated(training);
      monitor.advance(1);
    }
    return save_forecaster(pipeline, task.target.series, first_stamp_);
  }

 private:
  size_t rows_seen() const {
    return is_reference_kind(settings_.model.kind) ? pipeline_.parts.lookback() : longest_look(pipeline_.parts);
  }

  void check_gaps(const Series& series, size_t rows) const {
    const double share = share_with_data(series, rows, rows_seen());
    if (share >= usual_share_ / 4 || rows_seen() == 1) return;
    throw DataError(
        "the history is nearly all gaps: this model looks back {} steps from {}, of which only {:.1f}% have data; give "
        "the files that are missing",
        rows_seen(), series.time.label(rows - 1), 100 * share);
  }

  void check_history(const TimeAxis& time, size_t rows) const {
    // A model may have been trained on half the length of its baseline, and then that must do.
    const bool whole = time.stamps.front() <= first_stamp_;
    const size_t needed = whole ? std::max(pipeline_.parts.lookback(), rows_seen() / 2) : rows_seen();
    if (rows >= needed) return;
    const std::string remedy =
        whole ? "issue from a later date"
              : "give that many, or all from " + format_instant(first_stamp_, time.calendar) + " on";
    throw DataError(
        "the history is too short: this model looks back {} steps ({} each), but the data have {} up to {}; {}", needed,
        describe(time.step), rows, time.label(rows - 1), remedy);
  }

  Settings settings_;
  Pipeline pipeline_;
  Instant first_stamp_;
  /// Of the steps that the model looked back on at the end of its own record.
  double usual_share_;
};

}  // namespace

Archive save_forecaster(const Pipeline& pipeline, const Series& record, Instant first_stamp) {
  Archive archive = pipeline.save();
  archive.put("task", std::string("steps"));
  archive.put("first_stamp", first_stamp);
  archive.put("share_with_data", share_with_data(record, record.time.size(), longest_look(pipeline.parts)));
  return archive;
}

std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings) {
  return std::make_unique<StepForecaster>(model, settings);
}

}  // namespace eofcast::steps
