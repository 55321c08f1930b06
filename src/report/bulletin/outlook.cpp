#include "report/bulletin/outlook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/detail.hpp"
#include "transform/nearest.hpp"
#include "transform/season.hpp"

namespace eofcast::report {
namespace {

/// Below this a seasonal forecast is commonly taken to be of no use.
constexpr float useful_correlation = 0.3F;

std::vector<Matrix<float>> terciles_observed(const Matrix<float>& observed, const Reference& reference) {
  if (observed.empty()) return {};
  std::vector terciles(3, Matrix<float>(observed.rows(), observed.columns(), missing_value));
  for (size_t i = 0; i < observed.flat().size(); ++i) {
    const float value = observed.data()[i], low = reference.lower_tercile.data()[i],
                high = reference.upper_tercile.data()[i];
    for (size_t category = 0; category < 3 && !std::isnan(value + low + high); ++category)
      terciles[category].data()[i] = size_t{value >= low} + size_t{value > high} == category ? 1 : 0;
  }
  return terciles;
}

PlaceGroup group_of_areas(const PlaceGroup& locations, const std::vector<Area>& areas) {
  PlaceGroup group{PlaceGroup::Kind::districts, space_of(areas).names, area_means(locations.forecast, areas),
                   area_means(locations.skill, areas), area_means(locations.observed, areas)};
  for (const Matrix<float>& tercile : locations.observed_terciles)
    group.observed_terciles.push_back(area_means(tercile, areas));
  for (const Area& area : areas) group.covered.push_back(area.covered);
  return group;
}

/// The RPSS of a box pools its cells, and says little of their mean.
PlaceGroup group_of_indices(const Bulletin& bulletin, const std::string& metric) {
  const std::vector<Region>& indices = bulletin.task.indices;
  const Verification& skill = bulletin.skill;
  PlaceGroup group{
      PlaceGroup::Kind::indices, {}, *bulletin.forecast.boxes, {bulletin.forecast.leads(), indices.size()}};
  for (const Region& index : indices) {
    for (size_t lead = 0; lead < group.skill.rows(); ++lead)
      group.skill(lead, group.names.size()) = static_cast<float>(skill.score(
          skill.model, index.name, static_cast<int>(lead + 1), metric == "rpss" ? "skill_climatology" : metric));
    group.names.push_back(index.name);
  }
  if (bulletin.observed.empty()) return group;
  group.observed = {1, indices.size()};
  for (size_t i = 0; i < indices.size(); ++i)
    group.observed(0, i) = region_mean(bulletin.observed.row(0), bulletin.task.target.series.space, indices[i]);
  group.observed_terciles = terciles_observed(group.observed, group.forecast.reference);
  return group;
}

/// As many as show a twentieth of a typical interval.
int decimals_for(const Forecast& forecast) {
  constexpr double parts_of_interval = 20;
  std::vector<float> widths;
  for (size_t i = 0; i < forecast.field.mean.flat().size(); ++i) {
    const Estimate& field = forecast.field;
    const float width = field.lower.empty()
                            ? forecast.reference.upper_tercile.data()[i] - forecast.reference.lower_tercile.data()[i]
                            : field.upper.data()[i] - field.lower.data()[i];
    if (width > 0) widths.push_back(width);
  }
  if (widths.empty()) return 1;
  const auto middle = widths.begin() + std::ssize(widths) / 2;
  std::ranges::nth_element(widths, middle);
  return std::clamp(static_cast<int>(std::round(-std::log10(*middle / parts_of_interval))), 0, 12);
}

std::string with_true_minus(std::string text) { return text.starts_with('-') ? text.replace(0, 1, "−") : text; }

}  // namespace

// The maps of a large grid are of every few cells, each of which stands for those around it.
Matrix<float> skill_at_locations(const Verification& skill, const std::string& metric, const Space& space,
                                 size_t leads) {
  Matrix<float> values(leads, space.size(), missing_value);
  const ScoreMap* map = skill.map(metric);
  if (map == nullptr || skill.leads != leads) return values;
  if (skill.map_space.size() == space.size()) return map->values;
  const std::vector<size_t> nearest = nearest_places(skill.map_space, space);
  for (size_t lead = 0; lead < leads; ++lead)
    for (size_t i = 0; i < nearest.size(); ++i)
      if (nearest[i] != Neighbours::none) values(lead, i) = map->values(lead, nearest[i]);
  return values;
}

std::optional<size_t> PlaceGroup::outcome(size_t lead, size_t place) const {
  const auto share = [&](const Matrix<float>& tercile) { return tercile(lead, place); };
  if (observed_terciles.empty() || std::isnan(share(observed_terciles[0]))) return std::nullopt;
  return std::ranges::max_element(observed_terciles, {}, share) - observed_terciles.begin();
}

std::vector<Area> areas_with_whole(const Boundaries& boundaries, const Space& space, const Forecast& forecast) {
  std::vector<Area> areas = areas_of(boundaries.districts, space);
  std::vector<double> weights = areas.empty() ? space.weight : std::vector<double>(space.size());
  for (const Area& area : areas)
    for (size_t i = 0; i < area.locations.size(); ++i) weights[area.locations[i]] += area.weights[i];
  Area whole{areas.empty() ? "Whole area" : "All districts"};
  for (size_t location = 0; location < space.size(); ++location) {
    if (!(weights[location] > 0) || std::isnan(forecast.field.mean(0, location))) continue;
    whole.locations.push_back(location);
    whole.weights.push_back(weights[location]);
  }
  areas.insert(areas.begin(), std::move(whole));
  return areas;
}

Outlook::Outlook(const Bulletin& source)
    : bulletin(source),
      variable(forecast_variable(source.task.target)),
      wording(Wording::of(source.task.target, &source.forecast)),
      metric(source.mask == "correlation" ? "acc" : "rpss"),
      least_skill(source.mask == "none" ? -HUGE_VALF
                  : metric == "acc"     ? useful_correlation
                                        : 0),
      locations{source.task.target.series.space.is_grid() ? PlaceGroup::Kind::cells : PlaceGroup::Kind::stations,
                source.task.target.series.space.names,
                source.forecast,
                skill_at_locations(source.skill, metric, source.task.target.series.space, source.forecast.leads()),
                source.observed,
                terciles_observed(source.observed, source.forecast.reference)},
      decimals(decimals_for(source.forecast)) {
  const Space& space = source.task.target.series.space;
  const std::vector<Area> areas = areas_with_whole(source.boundaries, space, source.forecast);
  whole = areas.front();
  if (source.forecast.boxes) groups.push_back(group_of_indices(source, metric));
  if (areas.size() > 1 || (space.is_grid() && groups.empty())) groups.push_back(group_of_areas(locations, areas));
  if (!space.is_grid()) groups.push_back(locations);
}

Lean Outlook::lean(const PlaceGroup& group, size_t lead, size_t place) const {
  const Forecast& forecast = group.forecast;
  if (std::isnan(forecast.field.mean(lead, place))) return Lean::none;
  const auto chance = [&](const Matrix<float>& tercile) { return tercile(lead, place); };
  if (std::isnan(chance(forecast.terciles[0])))
    return std::isnan(forecast.reference.normal(lead, place)) ? Lean::none : Lean::dry;
  if (group.skill(lead, place) <= least_skill) return Lean::unskilled;
  const auto best = std::ranges::max_element(forecast.terciles, {}, chance);
  // The tables round to whole percents, and must not show 40 beside "no clear signal".
  return std::round(100 * chance(*best)) < 100 * least_chance - 0.5F
             ? Lean::even
             : static_cast<Lean>(best - forecast.terciles.begin());
}

std::string Outlook::value_text(float value) const {
  if (std::isnan(value)) return "–";
  const Input& target = bulletin.task.target;
  if (target.statistic != Statistic::onset) return with_true_minus(fmt::format("{:.{}f}", value, decimals));
  if (value > last_onset(target)) return "none";
  const Calendar calendar = target.series.time.calendar;
  const int year = to_date(bulletin.forecast.valid_time.front(), calendar).year;
  const Instant start = season_period(target.season.value_or(Season{}), year, calendar).start;
  const Date date = to_date(start + (std::lround(value) - 1) * seconds_per_day, calendar);
  return fmt::format("{} {}", date.day, describe(Season{date.month, 1}));
}

std::string Outlook::difference_text(float value) const {
  if (std::isnan(value)) return "–";
  const std::string text = fmt::format("{:+.{}f}", value, decimals);
  return text.find_first_of("123456789") == std::string::npos ? text.substr(1) : with_true_minus(text);
}

std::string Outlook::units() const {
  return variable.units == "1" || bulletin.task.target.statistic == Statistic::onset ? "" : clipped(variable.units);
}

std::string chance_text(double chance) {
  return chance > 0.995 ? ">99%" : chance < 0.005 ? "<1%" : percent_text(chance);
}

std::string percent_text(double share) { return std::isnan(share) ? "–" : fmt::format("{:.0f}%", 100 * share); }

}  // namespace eofcast::report
