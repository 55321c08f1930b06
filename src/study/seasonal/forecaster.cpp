#include <algorithm>

#include "core/error.hpp"
#include "study/seasonal/issuer.hpp"
#include "study/seasonal/seasonal_study.hpp"

namespace eofcast::seasonal {
namespace {

/// The years whose predictors have all arrived and whose issue time is within a period.
std::vector<int> years_issued_in(Period issues, const Record& record, const Issuer& issuer) {
  std::vector<int> years;
  for (int year = record.first_year(); year <= record.last_possible_year(); ++year) {
    if (!record.outlook(year) || !issuer.awaited(year).empty()) continue;
    if (const Instant init = record.init(year); issues.start <= init && init < issues.end) years.push_back(year);
  }
  return years;
}

int next_year(const Record& record, const Issuer& issuer) {
  const int year = record.last_year() + 1;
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
        issues ? years_issued_in(*issues, record, issuer) : std::vector{next_year(record, issuer)};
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
    return Pipeline::fit(record.layout(), examples, settings_, monitor).save();
  }

 private:
  Archive model_;
  Settings settings_;
};

}  // namespace

std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings) {
  return std::make_unique<StoredPipeline>(model, settings);
}

}  // namespace eofcast::seasonal
