#include "study/seasonal/forecaster.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "study/seasonal/issuer.hpp"
#include "study/seasonal/seasonal_study.hpp"

namespace eofcast::seasonal {
namespace {

/// The years whose predictors have all arrived and whose issue time is within a period.
std::vector<int> years_issued_in(Period issues, const Record& record, const Issuer& issuer) {
  std::vector<int> years;
  for (int year = record.first_year(), newest = record.newest_year(); year <= newest; ++year) {
    if (!record.outlook(year) || !issuer.awaited(year).empty()) continue;
    if (const Instant init = record.init(year); issues.start <= init && init < issues.end) years.push_back(year);
  }
  return years;
}

/// The season after the target's last, as in a run. Observed rain often arrives late, so predictors that have moved on
/// since the model was stored decide the year instead.
int next_year(const Record& record, const Issuer& issuer, const Archive& model) {
  const int newest = record.newest_year();
  const int year = std::max(record.last_year() + 1, newest > model.get<std::int64_t>("newest_year") ? newest : 0);
  std::string missing;
  for (const std::string& name : issuer.awaited(year)) missing += (missing.empty() ? "" : "; ") + name;
  if (!missing.empty()) throw DataError("the forecast for {} needs data that have not arrived: {}", year, missing);
  return year;
}

class StoredPipeline final : public Forecaster {
 public:
  StoredPipeline(Archive model, Settings settings) : model_(std::move(model)), settings_(std::move(settings)) {}

  size_t rows_needed() const override { return 0; }

  void forecast(const Task& task, std::optional<Period> issues, const std::function<void(const Forecast&)>& on_forecast,
                Monitor& monitor) const override {
    const Record record(task, settings_.seasonal);
    const Pipeline pipeline = Pipeline::load(model_, record.layout());
    const Issuer issuer(pipeline, record, task.indices, settings_);
    const std::vector<int> years =
        issues ? years_issued_in(*issues, record, issuer) : std::vector{next_year(record, issuer, model_)};
    if (years.empty())
      throw DataError("expected a season whose predictors end within the issue times asked for, found none");
    if (years.front() <= pipeline.fold.years.back())
      monitor.say(fmt::format("The model was trained on years up to {}, so its forecasts of those are no test of it.",
                              pipeline.fold.years.back()));
    for (const int year : years) {
      monitor.check();
      if (const std::optional<Outlook> outlook = record.outlook(year)) on_forecast(issuer.forecast(*outlook));
    }
  }

  Archive updated(const Task& task, Monitor& monitor) const override {
    const Record record(task, settings_.seasonal);
    const std::vector<Example> examples = record.examples();
    std::vector<int> lost;
    for (const Pipeline stored = Pipeline::load(model_, record.layout()); const double year : stored.fold.years)
      if (std::ranges::none_of(examples, [&](const Example& each) { return each.outlook.year == year; }))
        lost.push_back(year);
    if (!lost.empty()) {
      throw DataError(
          "a seasonal model is updated by fitting it afresh, so expected the whole record, found no data for {}; "
          "give the earlier files too",
          list_years(lost));
    }
    return stored_model(Pipeline::fit(record.layout(), examples, settings_, monitor), record);
  }

 private:
  Archive model_;
  Settings settings_;
};

}  // namespace

Archive stored_model(const Pipeline& pipeline, const Record& record) {
  Archive model = pipeline.save();
  model.put("newest_year", std::int64_t{record.newest_year()});
  return model;
}

std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings) {
  return std::make_unique<StoredPipeline>(model, settings);
}

}  // namespace eofcast::seasonal
