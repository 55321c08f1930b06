#include "study/seasonal/issuer.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"

namespace eofcast::seasonal {
namespace {

constexpr double lower_level = 0.1, upper_level = 0.9;

Matrix<float> blank(size_t places) { return {1, places, missing_value}; }

/// `value_of` takes a year's row to the place's value.
template <class Value>
Climate climate_of(const Pipeline& pipeline, Value value_of) {
  std::vector<float> observed(pipeline.observed.rows()), held_out(observed.size());
  for (size_t year = 0; year < observed.size(); ++year) {
    observed[year] = value_of(pipeline.observed.row(year));
    held_out[year] = value_of(pipeline.held_out.row(year));
  }
  return {observed, held_out, pipeline.rainfall};
}

void set(Estimate& estimate, size_t place, float mean, const Law& law) {
  estimate.mean(0, place) = mean;
  // A place that is nearly always dry can have its mean above its ninth decile.
  estimate.lower(0, place) = std::min(mean, static_cast<float>(law.quantile(lower_level)));
  estimate.upper(0, place) = std::max(mean, static_cast<float>(law.quantile(upper_level)));
}

size_t count_missing(const Anomalies& predictor, std::span<const float> row) {
  return std::ranges::count_if(predictor.locations, [&](size_t location) { return std::isnan(row[location]); });
}

}  // namespace

Issuer::Issuer(const Pipeline& pipeline, const Record& record, const std::vector<Region>& indices,
               const Settings& settings)
    : pipeline_(pipeline), record_(record), indices_(indices), settings_(settings) {
  const Source& target = record.layout().target;
  for (size_t place = 0; place < target.space.size(); ++place)
    climates_.push_back(climate_of(pipeline, [&](std::span<const float> row) { return row[place]; }));
  for (const Region& index : indices)
    index_climates_.push_back(
        climate_of(pipeline, [&](std::span<const float> row) { return region_mean(row, target.space, index); }));
  dry_ = pipeline.rainfall ? dry_places(climates_, target, settings.seasonal.dry) : std::vector<bool>(climates_.size());
}

void Issuer::add_probabilities(Forecast& forecast, size_t place, const Law& law) const {
  const Climate& climate = climates_[place];
  if (!dry_[place]) {
    // Climatology is the reference, whose chances are equal by definition.
    const bool equal = pipeline_.kinds[0] == "climatology";
    const double below = equal ? 1.0 / 3 : law.chance_up_to(climate.percentile(1.0 / 3));
    const double not_above = equal ? 2.0 / 3 : std::max(below, law.chance_up_to(climate.percentile(2.0 / 3)));
    forecast.terciles[0](0, place) = static_cast<float>(below);
    forecast.terciles[1](0, place) = static_cast<float>(not_above - below);
    forecast.terciles[2](0, place) = static_cast<float>(1 - not_above);
  }
  for (size_t i = 0; i < forecast.quantiles.size(); ++i)
    forecast.quantiles[i](0, place) = static_cast<float>(law.quantile(forecast.quantile_levels[i]));
  for (size_t i = 0; i < forecast.thresholds.size(); ++i)
    forecast.exceedance[i](0, place) = static_cast<float>(1 - law.chance_up_to(forecast.thresholds[i]));
  for (size_t i = 0; i < forecast.percentiles.size(); ++i) {
    forecast.percentile_exceedance[i](0, place) =
        static_cast<float>(1 - law.chance_up_to(climate.percentile(forecast.percentiles[i] / 100)));
  }
}

Estimate Issuer::index_estimate(std::span<const float> mean) const {
  Estimate estimate{blank(indices_.size()), blank(indices_.size()), blank(indices_.size())};
  for (size_t i = 0; i < indices_.size(); ++i) {
    const float value = region_mean(mean, record_.layout().target.space, indices_[i]);
    if (index_climates_[i].known() && !std::isnan(value)) set(estimate, i, value, index_climates_[i].law(value));
  }
  return estimate;
}

Forecast Issuer::forecast(const Outlook& outlook) const {
  const ForecastSettings& wanted = settings_.forecast;
  const Matrix<float> empty = blank(climates_.size());
  const auto empties = [&](size_t count) { return std::vector(count, empty); };
  Forecast forecast{.init = record_.init(outlook.year),
                    .valid_time = {record_.valid_time(outlook.year)},
                    .field = {empty, empty, empty},
                    .terciles = empties(3),
                    .quantile_levels = wanted.quantiles,
                    .quantiles = empties(wanted.quantiles.size()),
                    .thresholds = wanted.thresholds,
                    .exceedance = empties(wanted.thresholds.size()),
                    .percentiles = wanted.percentiles,
                    .percentile_exceedance = empties(wanted.percentiles.size()),
                    .members = empties(wanted.members)};
  Random random = Random(settings_.seed).fork("members").fork(outlook.year);
  Matrix<double> draws(forecast.members.size(), pipeline_.fold.size());
  for (double& draw : draws.flat()) draw = random.normal();

  const std::vector<float> mean = pipeline_.predict(outlook);
  const Law standard = Law::normal(0, 1);
  parallel_blocks(mean.size(), 256, [&](size_t first, size_t count) {
    for (size_t place = first; place < first + count; ++place) {
      const Climate& climate = climates_[place];
      if (!climate.known() || std::isnan(mean[place])) continue;
      const Law law = climate.law(mean[place]);
      set(forecast.field, place, mean[place], law);
      add_probabilities(forecast, place, law);
      for (size_t member = 0; member < draws.rows(); ++member) {
        forecast.members[member](0, place) =
            static_cast<float>(law.quantile(standard.chance_up_to(climate.combined_error(draws.row(member)))));
      }
    }
  });
  forecast.reference = reference(outlook);
  if (!indices_.empty()) forecast.indices = index_estimate(forecast.field.mean.row(0));
  return forecast;
}

Reference Issuer::reference(const Outlook& outlook) const {
  const Matrix<float> empty = blank(climates_.size());
  Reference reference{empty, empty, empty, empty};
  for (size_t place = 0; place < climates_.size(); ++place) {
    const Climate& climate = climates_[place];
    if (!climate.known()) continue;
    const auto normal = static_cast<float>(climate.mean());
    reference.climatology(0, place) = normal;
    reference.persistence(0, place) =
        outlook.previous.empty() || std::isnan(outlook.previous[place]) ? normal : outlook.previous[place];
    if (dry_[place]) continue;
    reference.lower_tercile(0, place) = static_cast<float>(climate.percentile(1.0 / 3));
    reference.upper_tercile(0, place) = static_cast<float>(climate.percentile(2.0 / 3));
  }
  return reference;
}

std::vector<std::string> Issuer::awaited(int year) const {
  const std::optional<Outlook> outlook = record_.outlook(year);
  std::vector<std::string> names;
  for (size_t p = 0; p < pipeline_.fold.predictors.size(); ++p) {
    const Anomalies& predictor = pipeline_.fold.predictors[p];
    if (outlook ? 2 * count_missing(predictor, outlook->predictors[p]) > predictor.locations.size()
                : !record_.has_predictor(p, year))
      names.push_back(record_.predictor_season(p, year));
  }
  return names;
}

std::vector<std::string> Issuer::notes(const Outlook* outlook) const {
  std::vector<std::string> notes;
  const auto report = [&](const Source& source, const std::string& fate, const auto& applies) {
    std::vector<size_t> places;
    for (size_t place = 0; place < source.space.size(); ++place)
      if (applies(place)) places.push_back(place);
    note_places(notes, places, source.space, source.label == "target" ? "the target" : source.label, fate);
  };
  const Source& target = record_.layout().target;
  const Matrix<float>& observed = pipeline_.observed;
  const auto known = [&](size_t place) { return climates_[place].known(); };
  report(target, "there are too few complete seasons for a forecast", [&](size_t place) { return !known(place); });
  report(target, "the season is dry, so terciles and relative scores are masked",
         [&](size_t place) -> bool { return dry_[place]; });
  report(target, "some years are missing, which the last fit took as normal", [&](size_t place) {
    size_t year = 0;
    while (year < observed.rows() && !std::isnan(observed(year, place))) ++year;
    return known(place) && year < observed.rows();
  });
  for (size_t p = 0; p < pipeline_.fold.predictors.size(); ++p) {
    const Source& source = record_.layout().predictors[p];
    const auto used = [&](size_t place) {
      return std::ranges::binary_search(pipeline_.fold.predictors[p].locations, place);
    };
    report(source, "the values are constant or missing in over a fifth of the training years, and were left out",
           [&](size_t place) { return !used(place); });
    report(source, "the value for the forecast is missing, and was taken as normal",
           [&](size_t place) { return outlook && used(place) && std::isnan(outlook->predictors[p][place]); });
  }
  return notes;
}

}  // namespace eofcast::seasonal
