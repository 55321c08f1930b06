#include "study/seasonal/seasonal_study.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "study/seasonal/issuer.hpp"
#include "study/seasonal/schedule.hpp"

namespace eofcast::seasonal {
namespace {

constexpr size_t most_stations_shown = 12;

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
  if (!settings.search.method.empty()) {
    throw UsageError(
        "[search] is for step-by-step tasks, but the target has a season; remove it, since seasonal kinds tune "
        "themselves within each fit");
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

/// Predicted against observed, year by year, for the index boxes, a few stations or else the area mean.
class YearCharts {
 public:
  YearCharts(const Source& target, const std::vector<Region>& indices)
      : space_(target.space), indices_(indices.size()) {
    if (space_.size() > 1) {
      Region& all = regions_.emplace_back(Region{space_.is_grid() ? "area mean" : "mean of the stations"});
      for (size_t place = 0; place < space_.size(); ++place) all.locations.push_back(place);
    }
    for (size_t place = 0;
         place < space_.size() && (space_.is_grid() ? space_.size() == 1 : place < most_stations_shown); ++place)
      regions_.push_back({space_.is_grid() ? target.variable.name : space_.names[place], {place}});
    regions_.insert(regions_.end(), indices.begin(), indices.end());
    const std::string label =
        target.variable.name + (target.variable.units.empty() ? "" : " (" + target.variable.units + ")");
    for (const Region& region : regions_) {
      set_.names.push_back(region.name);
      set_.charts.push_back({"Year",
                             label,
                             {{.name = "predicted"},
                              {.name = "observed", .style = Curve::Style::points},
                              {.name = "climatology", .style = Curve::Style::dashed}}});
    }
  }

  void add(const Example& example, const Forecast& forecast, const Reference& reference) {
    for (size_t i = 0; i < regions_.size(); ++i) {
      std::vector<Curve>& curves = set_.charts[i].curves;
      const Region& region = regions_[i];
      const std::array rows = {forecast.field.mean.row(0), example.target, reference.climatology.row(0)};
      for (size_t curve = 0; curve < rows.size(); ++curve) {
        curves[curve].x.push_back(example.outlook.year);
        curves[curve].y.push_back(region_mean(rows.at(curve), space_, region));
      }
      const bool is_index = i + indices_ >= regions_.size();
      if (!is_index && region.locations.size() > 1) continue;
      const Estimate& estimate = is_index ? forecast.indices : forecast.field;
      const size_t column = is_index ? i + indices_ - regions_.size() : region.locations[0];
      curves[0].lower.push_back(estimate.lower(0, column));
      curves[0].upper.push_back(estimate.upper(0, column));
    }
  }

  Exhibit exhibit() const {
    return {"Predicted and observed, by year", "Each year as predicted without it. A band is the 80% interval.", set_};
  }

 private:
  const Space& space_;
  size_t indices_;
  std::vector<Region> regions_;
  ChartSet set_;
};

void append(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
}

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
                 .settings = settings.verify,
                 .seed = settings.seed});
  YearCharts charts(target, task.indices);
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
      charts.add(example, forecast, reference);
      if (options.on_hindcast) options.on_hindcast(forecast);
    }
    monitor.advance(1);
  }
  study.verification = scorer.finish();
  if (settings.hindcast.leave_out > 0)
    study.verification.verdict += " This is cross-validation, which trains on later years too.";
  study.exhibits.insert(study.exhibits.begin(), charts.exhibit());
}

void forecast_next(const Record& record, const Task& task, const Settings& settings, Study& study, Monitor& monitor) {
  monitor.stage("refit on the whole record", 1);
  const Pipeline pipeline = Pipeline::fit(record.layout(), record.examples(), settings, monitor, &study.exhibits);
  monitor.advance(1);
  study.model = pipeline.save();
  const Issuer issuer(pipeline, record, task.indices, settings);
  const int year = record.last_year() + 1;
  study.awaited = issuer.awaited(year);
  const std::optional<Outlook> outlook = study.awaited.empty() ? record.outlook(year) : std::nullopt;
  append(study.notes, issuer.notes(outlook ? &*outlook : nullptr));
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
  hindcast(record, task, settings, options, study, monitor);
  if (options.refit) forecast_next(record, task, settings, study, monitor);
  return study;
}

}  // namespace eofcast::seasonal
