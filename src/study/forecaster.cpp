#include "study/forecaster.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/issuer.hpp"
#include "study/notes.hpp"
#include "study/plan.hpp"
#include "study/search/search.hpp"
#include "study/study.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast {
namespace {

/// The share of the `span` rows before `end` that hold any value.
double share_with_data(const Series& series, size_t end, size_t span) {
  const size_t first = end - std::min(end, span);
  size_t filled = 0;
  for (size_t row = first; row < end; ++row) filled += has_value(series.values.row(row)) ? 1 : 0;
  return static_cast<double>(filled) / static_cast<double>(end - first);
}

std::string extent_of(const TimeAxis& time) {
  return fmt::format("the data run from {} to {}", time.label(0), time.label(time.size() - 1));
}

class StoredForecaster final : public Forecaster {
 public:
  StoredForecaster(const Archive& archive, Settings settings)
      : settings_(std::move(settings)),
        pipeline_(Pipeline::load(archive, settings_)),
        first_stamp_(archive.get<Instant>("first_stamp")),
        last_stamp_(archive.get<Instant>("last_stamp")),
        usual_share_(archive.get<double>("share_with_data")),
        ready_year_(archive.get<std::int64_t>("ready_year")),
        winner_(archive.has(winner_entry) ? archive.get<std::string>(winner_entry) : "") {}

  size_t rows_needed(const TimeAxis* newest) const override {
    // Persistence carries the last observation forward however old it is.
    if (!frame().years.empty() || settings_.model.kind == "persistence") return 0;
    const size_t rows = std::max(pipeline_.parts.longest_look(), History::volatility_span) + Anomalies::gap_memory;
    return rows + (newest != nullptr ? track_record_of(pipeline_, settings_).reach(*newest, newest->size() - 1) : 0);
  }

  std::vector<std::string> forecast(const Task& task, std::optional<Issues> issues,
                                    const std::function<void(const Forecast&)>& on_forecast,
                                    Monitor& monitor) const override {
    const std::shared_ptr<const Task> record = matching_record(task);
    const std::vector<Case> cases = issues ? cases_within(*record, *issues) : std::vector{next_case(*record)};
    const Series& series = record->target.series;
    check_history(series.time, cases.front().row + 1);
    check_gaps(series, cases.back().row + 1);
    std::vector<std::string> notes = late_data(pipeline_, cases.back());
    for (const std::string& note : notes) monitor.say(note);
    monitor.stage("Forecasts", static_cast<double>(cases.size()));
    Issuer issuer(pipeline_, *record, settings_, least_history(series.time) - 1);
    for (const Case issue : cases) {
      monitor.check();
      on_forecast(issuer.publish(issue));
      monitor.advance(1);
    }
    return notes;
  }

  Archive updated(const Task& task, Monitor& monitor) const override {
    Archive archive = fitted_again(task, monitor);
    if (!winner_.empty()) archive.put(winner_entry, winner_);
    return archive;
  }

 private:
  Archive fitted_again(const Task& task, Monitor& monitor) const {
    const std::shared_ptr<const Task> record = matching_record(task);
    check_years_kept(*record);
    if (!record->seasonal() && !reaches_back(record->target.series.time)) return trained_on_newer(*record, monitor);
    check_starts_kept(*record);
    // The whole record is now for training.
    Settings settings = settings_;
    const TimeAxis& time = record->target.series.time;
    settings.hindcast.train_until = time.label(time.size() - 1);
    const Round round = Schedule::whole_record(*record, settings);
    const TaskShape shape = shape_of(*record, settings).simulated(pipeline_.parts.pretraining() != nullptr);
    std::vector<Learner> learners = learners_of(settings, shape, winner_);
    if (Learner* part = pretrained_part(learners)) part->pretraining = pipeline_.parts.pretraining();
    Evidence evidence(*record, learners, *settings.forecast.leads, settings.forecast.members > 0);
    monitor.stage("Updating", static_cast<double>(learners.size() * (round.validation.size() + 1)));
    return save_forecaster(
        Pipeline::fit(*record, round, evidence, {learners, settings, monitor, true, nullptr, &pipeline_.parts}),
        *record);
  }

  const Frame& frame() const { return pipeline_.parts.frame; }
  bool reaches_back(const TimeAxis& time) const { return time.stamps.front() <= first_stamp_; }

  std::shared_ptr<const Task> matching_record(const Task& task) const {
    std::shared_ptr<const Task> record = record_of(task, settings_);
    const auto fits = [](const Climate& climate, const Input& input) {
      return climate.size() == 0 || climate.climatology.locations().back() < input.series.space.size();
    };
    require_intact(task.seasonal() != frame().years.empty() && fits(frame().climate, record->target) &&
                   std::ranges::equal(frame().predictors, record->predictors, fits, &PredictorTransform::climate));
    return record;
  }

  std::vector<Case> cases_within(const Task& record, const Issues& issues) const {
    const TimeAxis& time = record.target.series.time;
    std::vector<Case> cases;
    for (Case issue{&record, 0}, last{&record, last_ready_row(record, frame())}; issue.row <= last.row; ++issue.row)
      if (issues.period.start <= issue.init() && issue.init() < issues.period.end &&
          (!issues.year || year_of(time, issue.row) + 1 == *issues.year) && frame().awaited(issue).empty())
        cases.push_back(issue);
    if (cases.empty() && issues.year)
      throw DataError("the data do not allow a forecast of the season of {}; give those that come just before it",
                      *issues.year);
    if (cases.empty()) throw DataError("no issue time lies in the range asked for: {}", extent_of(time));
    return cases;
  }

  /// The case after the target's last value, as in a run. Observed rain often arrives late, so predictors that have
  /// moved on since the model was stored decide the season instead.
  Case next_case(const Task& record) const {
    const TimeAxis& time = record.target.series.time;
    const size_t ready = last_ready_row(record, frame());
    const Case issue{&record, std::max(last_observed_row(record), year_of(time, ready) > ready_year_ ? ready : 0)};
    if (const std::vector<std::string> awaited = frame().awaited(issue); !awaited.empty())
      throw DataError("the forecast for {} needs data that have not arrived: {}", year_of(time, issue.row) + 1,
                      fmt::join(awaited, "; "));
    return issue;
  }

  void check_years_kept(const Task& record) const {
    if (!record.seasonal()) return;
    std::set<double> lost(frame().years.begin(), frame().years.end());
    for (const size_t row : complete_seasons(record)) lost.erase(year_of(record.target.series.time, row));
    if (lost.empty()) return;
    throw DataError(
        "a seasonal model is updated by fitting it afresh, so expected the whole record, found no data for {} in "
        "{}-{}; give the earlier files too",
        counted(lost.size(), "year"), *lost.begin(), *lost.rbegin());
  }

  void check_starts_kept(const Task& record) const {
    for (const Combination::Adviser& source : pipeline_.combination.sources()) {
      const auto found = std::ranges::find(record.guidance, source.name, &Guidance::name);
      const size_t given = found == record.guidance.end() ? 0 : found->starts.size();
      if (given >= source.climate.starts()) continue;
      throw DataError(
          "an update calibrates the guidance {} afresh, so expected at least its {}, found {}; give its earlier files "
          "too",
          source.name, counted(source.climate.starts(), "start"), given);
    }
  }

  /// Linear models are fitted afresh, so the newer steps alone would replace decades of learning. They are kept.
  Archive trained_on_newer(const Task& record, Monitor& monitor) const {
    const Series& series = record.target.series;
    const TimeAxis& time = series.time;
    const auto leads = static_cast<size_t>(*settings_.forecast.leads);
    if (std::ranges::none_of(pipeline_.parts.models, &Model::trains_on)) {
      throw DataError(
          "a model without a network is fitted again by an update, which needs the whole record from {} on, but {}",
          format_instant(first_stamp_, time.calendar), extent_of(time));
    }
    if (const size_t needed = 2 * (pipeline_.parts.lookback() + leads); time.size() < needed)
      throw DataError("an update needs at least {} steps, but {}; give the earlier files too", needed, extent_of(time));
    if (pipeline_.parts.models.size() > 1)
      monitor.say(
          "The data start later than the model's record, so its networks train on and its linear parts are kept.");
    Pipeline pipeline = pipeline_;
    const std::vector<float> change = change_in_mean(series);
    pipeline.parts.frame.climate.climatology.shift(change);
    pipeline.normals.climatology.shift(change);
    pipeline.fitted_until = time.periods.back().middle();
    const TrainingSet training(pipeline.parts.frame, record,
                               {{time.size()}, leads, Random(settings_.seed).fork(time.size())}, monitor);
    monitor.stage("Training on", static_cast<double>(pipeline.parts.models.size()));
    for (ModelPointer& model : pipeline.parts.models) {
      if (model->trains_on()) model = model->trained_on(training);
      monitor.advance(1);
    }
    Archive archive = save_forecaster(pipeline, record);
    archive.put("first_stamp", first_stamp_);
    return archive;
  }

  /// How the rows that the model has not seen move each place's mean over all the rows so far.
  std::vector<float> change_in_mean(const Series& series) const {
    const TimeAxis& time = series.time;
    const Climatology& normal = pipeline_.normals.climatology;
    const double seen = 1 + time.steps_per_year() * static_cast<double>(last_stamp_ - first_stamp_) /
                                (days_in_year(time.calendar) * seconds_per_day);
    std::vector<float> change(normal.size()), counts(normal.size()), anomalies(normal.size());
    for (size_t row = time.rows_before(last_stamp_ + 1); row < time.size(); ++row) {
      for (size_t i = 0; i < anomalies.size(); ++i) anomalies[i] = series.values(row, normal.locations()[i]);
      normal.add(normal.terms(time, row), 0, -1, anomalies);
      for (size_t i = 0; i < anomalies.size(); ++i)
        if (!std::isnan(anomalies[i]))
          change[i] += (anomalies[i] - change[i]) / static_cast<float>(seen * normal.coverage()[i] + ++counts[i]);
    }
    return change;
  }

  void check_gaps(const Series& series, size_t rows) const {
    // Under a quarter of the usual steps, files are surely missing.
    const size_t span = pipeline_.parts.longest_look();
    const double share = share_with_data(series, rows, span);
    if (share >= usual_share_ / 4 || span == 1) return;
    throw DataError(
        "the history is nearly all gaps: this model looks back {} steps from {}, of which only {:.1f}% have data; give "
        "the files that are missing",
        span, series.time.label(rows - 1), 100 * share);
  }

  /// A model may have been trained on half the length of its baseline, and then that must do.
  size_t least_history(const TimeAxis& time) const {
    const Parts& parts = pipeline_.parts;
    return reaches_back(time) ? std::max(parts.lookback(), parts.longest_look() / 2) : parts.longest_look();
  }

  void check_history(const TimeAxis& time, size_t rows) const {
    if (rows >= least_history(time)) return;
    const std::string remedy =
        reaches_back(time) ? "issue from a later date"
                           : "give that many, or all from " + format_instant(first_stamp_, time.calendar) + " on";
    throw DataError(
        "the history is too short: this model looks back {} steps ({} each), but the data have {} up to {}; {}",
        least_history(time), describe(time.step), rows, time.label(rows - 1), remedy);
  }

  Settings settings_;
  Pipeline pipeline_;
  Instant first_stamp_, last_stamp_;
  /// Of the steps that the model looked back on at the end of its own record.
  double usual_share_;
  /// Of the last row that its own record was ready to issue from.
  std::int64_t ready_year_;
  std::string winner_;
};

}  // namespace

size_t last_observed_row(const Task& record) {
  size_t row = record.target.series.time.size() - 1;
  while (record.seasonal() && !has_value(record.target.series.values.row(row))) --row;
  return row;
}

size_t last_ready_row(const Task& record, const Frame& frame) {
  // The last row of a task of seasons is there only to be forecast.
  size_t row = record.target.series.time.size() - (record.seasonal() ? 2 : 1);
  while (row > 0 && !frame.awaited({&record, row}).empty()) --row;
  return row;
}

Archive save_forecaster(const Pipeline& pipeline, const Task& record) {
  const Series& series = record.target.series;
  Archive archive = pipeline.save();
  archive.put("first_stamp", series.time.stamps.front());
  archive.put("last_stamp", series.time.stamps.back());
  archive.put("share_with_data", share_with_data(series, series.time.size(), pipeline.parts.longest_look()));
  archive.put("ready_year", std::int64_t{year_of(series.time, last_ready_row(record, pipeline.parts.frame))});
  return archive;
}

std::optional<Archive> learnt_from_simulations(const Archive& model) {
  for (const auto& [position, part] : model.child("models").children())
    if (part.children().contains("pretraining")) return part.child("pretraining");
  return std::nullopt;
}

std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings) {
  return std::make_unique<StoredForecaster>(model, settings);
}

}  // namespace eofcast
