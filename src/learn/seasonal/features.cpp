#include "learn/seasonal/features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/seasonal/gram_modes.hpp"
#include "learn/seasonal/year_model.hpp"
#include "transform/screening.hpp"

namespace eofcast::seasonal {
namespace {

constexpr size_t most_separate_locations = 8;
constexpr int default_modes = 3;
/// A candidate that correlates above this with one already kept adds nothing.
constexpr double repetition = 0.95;

double inner(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::string position(double latitude, double longitude) {
  longitude = std::remainder(longitude, 360);
  return fmt::format("{:.0f}°{} {:.0f}°{}", std::abs(latitude), latitude < 0 ? 'S' : 'N', std::abs(longitude),
                     longitude < 0 ? 'W' : 'E');
}

std::string place_name(const Space& space, size_t location) {
  if (!space.is_grid()) return space.names[location];
  return space.latitude.empty() ? fmt::format("cell {}", space.cells[location])
                                : position(space.latitude[location], space.longitude[location]);
}

std::vector<Component> location_components(const TrainingSet& training) {
  const Frame& frame = training.frame;
  std::vector<Component> components;
  for (size_t c = 0; c < frame.places(); ++c) {
    Component component{.name = place_name(frame.space, c), .first = c};
    for (size_t year = 0; year < training.years.size(); ++year) {
      component.series.push_back(frame.year_anomalies(year, c));
      if (!std::isnan(
              training.task.target.series.values(training.years.rows[year], frame.climate.climatology.locations()[c])))
        component.observed.push_back(year);
    }
    const double spread = std::sqrt(inner(component.series, component.series) / component.observed.size());
    if (spread == 0) continue;
    for (double& value : component.series) value /= spread;
    component.pattern = {spread};
    components.push_back(std::move(component));
  }
  return components;
}

std::vector<Component> mode_components(const TrainingSet& training, size_t count) {
  const GramModes modes = GramModes::fit(training.years.target);
  const size_t years = training.years.size();
  std::vector<Component> components(std::min(count, modes.size()));
  for (size_t mode = 0; mode < components.size(); ++mode) {
    Component& component = components[mode];
    component.name = fmt::format("mode {} of the target", mode + 1);
    component.pattern = weighted_years(training.frame, modes.series.row(mode));
    // A positive value raises the target on the whole.
    const double sign =
        std::inner_product(component.pattern.begin(), component.pattern.end(), training.frame.gain.begin(), 0.0) < 0
            ? -1
            : 1;
    for (double& value : component.pattern) value *= sign / std::sqrt(years);
    for (size_t year = 0; year < years; ++year) {
      component.series.push_back(sign * std::sqrt(years) * modes.series(mode, year));
      component.observed.push_back(year);
    }
  }
  return components;
}

/// At every location of the predictor; NaN at those that the frame leaves out.
std::vector<double> correlations_of(const TrainingSet& training, size_t predictor, std::span<const double> series) {
  const PredictorTransform& transform = training.frame.predictors[predictor];
  const std::vector<size_t>& used = transform.climate.climatology.locations();
  const std::vector<double> kept = correlation_map(transform.years, series);
  std::vector<double> map(training.task.predictors[predictor].series.space.size(), NAN);
  for (size_t c = 0; c < kept.size(); ++c) map[used[c]] = kept[c];
  return map;
}

Screened area_mean(const TrainingSet& training, size_t predictor, const std::vector<size_t>& locations,
                   std::span<const double> series) {
  const PredictorTransform& transform = training.frame.predictors[predictor];
  const std::vector<size_t>& used = transform.climate.climatology.locations();
  Screened result{{.predictor = predictor}};
  for (const size_t location : locations) {
    const size_t column = std::ranges::lower_bound(used, location) - used.begin();
    result.feature.columns.push_back(column);
    // The anomalies carry the root of the area already.
    result.feature.coefficients.push_back(transform.gain[column]);
  }
  for (size_t year = 0; year < series.size(); ++year)
    result.series.push_back(result.feature.value(transform.years.row(year)));
  const double spread = std::sqrt(inner(result.series, result.series) / series.size());
  for (double& value : result.series) value /= spread;
  for (double& value : result.feature.coefficients) value /= spread;
  result.correlation = inner(result.series, series) / std::sqrt(series.size() * inner(series, series));
  return result;
}

std::vector<Screened> candidates_of(const TrainingSet& training, size_t predictor, std::span<const double> series,
                                    const SeasonalSettings& settings) {
  const Space& space = training.task.predictors[predictor].series.space;
  const std::vector<size_t>& kept = training.frame.predictors[predictor].climate.climatology.locations();
  std::vector<std::vector<size_t>> regions;
  if (space.is_grid()) {
    regions = significant_regions(
        correlations_of(training, predictor, series), space,
        {series.size(), settings.significance, std::min<size_t>(settings.region_cells, kept.size())});
  } else {
    for (const size_t location : kept) regions.push_back({location});
  }
  std::vector<Screened> candidates;
  candidates.reserve(regions.size());
  for (const auto& region : regions) candidates.push_back(area_mean(training, predictor, region, series));
  return candidates;
}

Region region_of(const Feature& feature, const TrainingSet& training) {
  Region region;
  for (const size_t column : feature.columns)
    region.locations.push_back(training.frame.predictors[feature.predictor].climate.climatology.locations()[column]);
  return region;
}

}  // namespace

std::vector<Component> components_of(const TrainingSet& training, const ModelSettings& settings) {
  const bool few = training.frame.places() <= most_separate_locations;
  if (settings.space == "cells" || (settings.space.empty() && few)) return location_components(training);
  return mode_components(training, settings.modes.value_or(default_modes));
}

double Feature::value(std::span<const float> scaled_anomalies) const {
  double sum = 0;
  for (size_t i = 0; i < columns.size(); ++i) sum += coefficients[i] * scaled_anomalies[columns[i]];
  return sum;
}

Archive Feature::save() const {
  Archive archive;
  archive.put_count("predictor", predictor);
  archive.put_counts("columns", columns);
  archive.put("coefficients", coefficients);
  return archive;
}

Feature Feature::load(const Archive& archive) {
  Feature feature{archive.count("predictor"), archive.counts("columns"),
                  archive.get<std::vector<double>>("coefficients")};
  require_intact(!feature.columns.empty() && feature.columns.size() == feature.coefficients.size() &&
                 std::ranges::is_sorted(feature.columns));
  return feature;
}

std::vector<Screened> screen(const TrainingSet& training, std::span<const double> series,
                             const SeasonalSettings& settings) {
  std::vector<Screened> chosen, candidates;
  for (size_t p = 0; p < training.frame.predictors.size(); ++p) {
    std::vector<Screened> found = candidates_of(training, p, series, settings);
    std::ranges::move(found, std::back_inserter(training.task.predictors[p].boxes.empty() ? candidates : chosen));
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Screened& each) { return std::abs(each.correlation); });
  for (Screened& candidate : candidates) {
    if (chosen.size() >= static_cast<size_t>(settings.predictors)) break;
    const auto repeats = [&](const Screened& kept) {
      return std::abs(inner(kept.series, candidate.series)) > repetition * series.size();
    };
    if (std::ranges::none_of(chosen, repeats)) chosen.push_back(std::move(candidate));
  }
  return chosen;
}

std::string name_of(const Feature& feature, const TrainingSet& training) {
  const Series& source = training.task.predictors[feature.predictor].series;
  const std::vector<size_t> locations = region_of(feature, training).locations;
  std::string place = place_name(source.space, locations[locations.size() / 2]);
  if (!source.space.is_grid()) return place;
  return fmt::format("{}, {} near {}", source.variable.name, counted(locations.size(), "cell"), place);
}

std::vector<Exhibit> screening_exhibits(const TrainingSet& training, const Component& component,
                                        const std::vector<Screened>& chosen) {
  std::vector<Exhibit> exhibits;
  for (size_t p = 0; p < training.task.predictors.size(); ++p) {
    const Series& source = training.task.predictors[p].series;
    if (!source.space.is_grid()) continue;
    const std::vector<double> map = correlations_of(training, p, component.series);
    Maps maps{source.space, "correlation", {component.name}, {1, map.size(), {map.begin(), map.end()}}, true};
    for (size_t i = 0; i < chosen.size(); ++i) {
      if (chosen[i].feature.predictor != p) continue;
      maps.outlines.push_back({fmt::format("x{}", i + 1), region_of(chosen[i].feature, training).locations});
    }
    exhibits.push_back(
        {fmt::format("Correlation of {} with {}", training.task.predictors[p].label, component.name),
         fmt::format("Over the {} training years. Chance alone gives patches of high correlation, so only "
                     "the hindcast tells whether they hold.{}",
                     training.years.size(), maps.outlines.empty() ? "" : " The chosen regions are outlined."),
         std::move(maps)});
  }
  if (chosen.empty()) return exhibits;
  Table table{.header = {"Input", "Source", "Region or column", "Correlation"}};
  for (size_t i = 0; i < chosen.size(); ++i) {
    table.rows.push_back({fmt::format("x{}", i + 1), training.task.predictors[chosen[i].feature.predictor].label,
                          name_of(chosen[i].feature, training), chosen[i].correlation});
  }
  exhibits.push_back({"Screened predictors for " + component.name,
                      "The choice of the last fit. Every hindcast made its own, from its own training years.",
                      std::move(table)});
  return exhibits;
}

void show_correlations(const Learner& learner, const TrainingSet& training) {
  if (learner.exhibits == nullptr) return;
  if (const std::vector<Component> components = components_of(training, {}); !components.empty())
    std::ranges::move(screening_exhibits(training, components[0], {}), std::back_inserter(*learner.exhibits));
}

}  // namespace eofcast::seasonal
