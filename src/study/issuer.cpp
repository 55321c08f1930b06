#include "study/issuer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vector_math.hpp"

namespace eofcast {
namespace {

constexpr double lower_level = 0.1, upper_level = 0.9;
/// In standard deviations. One wilder error says no more of a change of regime than this does.
constexpr float wildest_recent_error = 5;
/// A forecast that leaves this share of the variance is taken to have no skill, as a few dozen cases cannot tell.
constexpr float no_skill = 0.8F;

Matrix<float> product(Matrix<float> a, const Matrix<float>& b, float factor) {
  for (size_t i = 0; i < a.flat().size(); ++i) a.data()[i] *= b.data()[i] * factor;
  return a;
}

Estimate estimate_of(const Distribution& distribution) {
  Estimate estimate{distribution.mean, distribution.quantile(lower_level), distribution.quantile(upper_level)};
  // A place that is nearly always dry can have its mean above its ninth decile.
  for (size_t i = 0; i < estimate.mean.flat().size(); ++i)
    estimate.upper.data()[i] = std::max(estimate.upper.data()[i], estimate.mean.data()[i]);
  return estimate;
}

}  // namespace

TrackRecord track_record_of(const Pipeline& pipeline, const Settings& settings) {
  return {pipeline.fitted_until, pipeline.spread.size.rows(), static_cast<size_t>(settings.hindcast.every.value_or(1)),
          pipeline.parts.frame.places()};
}

Issuer::Issuer(const Pipeline& pipeline, const Task& record, const Settings& settings, size_t first_row)
    : pipeline_(pipeline),
      frame_(pipeline.parts.frame),
      record_(record),
      settings_(settings),
      leads_(pipeline.spread.size.rows()),
      stream_(pipeline.parts.histories(record)),
      track_record_(track_record_of(pipeline, settings)),
      next_row_(first_row) {}

Forecast Issuer::issue(Case issue, const Observer& observer) {
  const size_t reach = std::min(issue.row, track_record_.reach(issue.target().time, issue.row));
  for (Case earlier{&record_, std::max(next_row_, issue.row - reach)}; earlier.row < issue.row; ++earlier.row)
    if (track_record_.counts(earlier) && frame_.awaited(earlier).empty()) draft(earlier, {});
  const Draft drafted = draft(issue, observer);
  next_row_ = std::max(next_row_, issue.row + 1);
  const float correction = track_record_.correction(issue.row);
  const Distribution distribution{drafted.mean, product(drafted.factors.forecast, pipeline_.spread.size, correction),
                                  drafted.bounds, frame_.climate.climatology.mean(), pipeline_.spread.shapes};

  const ForecastSettings& wanted = settings_.forecast;
  Estimate field = estimate_of(distribution);
  Forecast forecast{
      .init = issue.init(),
      .field = {located(std::move(field.mean)), located(std::move(field.lower)), located(std::move(field.upper))},
      .indices = estimate_indices(drafted, correction),
      .quantile_levels = wanted.quantiles,
      .thresholds = wanted.thresholds,
      .percentiles = wanted.percentiles};
  std::vector<size_t> steps(leads_);
  std::iota(steps.begin(), steps.end(), 1);
  for (const size_t lead : steps) forecast.valid_time.push_back(issue.valid_time(lead));
  forecast.reference = pipeline_.normals.reference(issue.target(), issue.row, steps);
  if (pipeline_.normals.climatology.has_tide()) forecast.tide = forecast.reference.climatology;
  add_chances(issue, drafted, distribution, forecast);
  for (const double level : wanted.quantiles) forecast.quantiles.push_back(located(distribution.quantile(level)));
  if (wanted.members > 0) {
    const Matrix<float> deviates =
        pipeline_.spread.perturbations(wanted.members, Random(settings_.seed).fork("members").fork(forecast.init));
    for (size_t member = 0; member < deviates.rows(); ++member)
      forecast.members.push_back(located(distribution.member(deviates.row(member))));
  }
  return forecast;
}

Issuer::Draft Issuer::draft(Case issue, const Observer& observer) {
  const Climatology& climatology = frame_.climate.climatology;
  const History& history = stream_.at(issue.row, leads_);
  const std::vector<Matrix<float>> parts = pipeline_.parts.forecast(history);
  Draft drafted{bounds_at(issue), pipeline_.blend.apply(parts)};
  if (observer) observer(history, parts, drafted.mean);
  const Matrix<float> normal = climatology.ahead(issue.target().time, issue.row, leads_);
  drafted.guided = pipeline_.combination.apply(frame_, issue, drafted.mean);
  std::vector<float> floor = drafted.bounds.lower;
  for (size_t place = 0; place < floor.size(); ++place)
    if (drafted.bounds.is_amount_at(place))
      floor[place] = std::max(0.0F, static_cast<float>(pipeline_.least_share) * climatology.mean()[place]);
  for (size_t lead = 0; lead < leads_; ++lead) {
    const std::span<float> mean = drafted.mean.row(lead);
    for (size_t i = 0; i < mean.size(); ++i)
      mean[i] = std::min(std::max(mean[i] + normal(lead, i), floor[i]), drafted.bounds.upper[i]);
  }
  drafted.factors = pipeline_.spread.factors(frame_, drafted.bounds, issue, history, normal, drafted.mean);
  if (!drafted.guided.empty())
    drafted.factors.forecast = product(std::move(drafted.factors.forecast), drafted.guided, 1);

  // The outcome is noted now, but the track record heeds it only once it is past.
  if (issue.row < next_row_ || !track_record_.counts(issue) || issue.row + leads_ >= issue.target().time.size())
    return drafted;
  double squares = 0, area = 0;
  for (size_t lead = 0; lead < leads_; ++lead) {
    for (size_t place = 0; place < frame_.places(); ++place) {
      const float error = (issue.outcome(leads_)(lead, climatology.locations()[place]) - drafted.mean(lead, place)) /
                          (pipeline_.spread.size(lead, place) * drafted.factors.forecast(lead, place));
      if (std::isnan(error) || !frame_.climate.varies(place)) continue;
      squares += frame_.weight[place] * std::min(error * error, wildest_recent_error * wildest_recent_error);
      area += frame_.weight[place];
    }
  }
  track_record_.add(issue.row, squares / area);
  return drafted;
}

// A bound that came from the training period is dropped where the record has lately crossed it.
Bounds Issuer::bounds_at(Case issue) const {
  Bounds bounds = pipeline_.bounds;
  const std::vector<size_t>& locations = frame_.climate.climatology.locations();
  const size_t rows = record_.seasonal() ? 1 : std::min(issue.row + 1, History::volatility_span);
  for (size_t back = 0; back < rows; ++back) {
    const std::span<const float> values = issue.target().values.row(issue.row - back);
    for (size_t place = 0; place < locations.size(); ++place) {
      if (values[locations[place]] < bounds.lower[place] - bounds.slack[place]) bounds.lower[place] = -HUGE_VALF;
      if (values[locations[place]] > bounds.upper[place] + bounds.slack[place]) bounds.upper[place] = HUGE_VALF;
    }
  }
  return bounds;
}

// A sample's percentiles stray from those of the distribution fitted to it, and a forecast that knew only that much
// would seem to have skill. So the less the forecast explains, the more its chances are read at the percentiles of
// its own climatological distribution, which give a normal forecast the climatological chances.
void Issuer::add_chances(Case issue, const Draft& drafted, const Distribution& distribution, Forecast& forecast) const {
  const Normals& normals = pipeline_.normals;
  Matrix<float> unexplained = pipeline_.spread.unexplained;
  const Matrix<float> normal = normals.climatology.ahead(issue.target().time, issue.row, leads_);
  Distribution climate{normal, product(drafted.factors.normal, pipeline_.spread.size, 1), drafted.bounds,
                       distribution.usual, distribution.shapes};
  for (size_t i = 0; i < normal.flat().size(); ++i)
    climate.scale.data()[i] /= std::sqrt(std::max(unexplained.data()[i], 1e-6F));
  if (!drafted.guided.empty())
    unexplained = product(product(std::move(unexplained), drafted.guided, 1), drafted.guided, 1);
  const auto chance_above = [&](size_t index, double level) {
    Matrix<float> threshold = normals.at_level(index, issue, normal);
    const Matrix<float> fitted = climate.quantile(level);
    for (size_t i = 0; i < threshold.flat().size(); ++i)
      threshold.data()[i] +=
          std::min(1.0F, unexplained.data()[i] / no_skill) * (fitted.data()[i] - threshold.data()[i]);
    return located(distribution.chance_above(std::move(threshold)));
  };

  std::vector<Matrix<float>>& terciles = forecast.terciles;
  terciles = {chance_above(0, 1.0 / 3), {leads_, issue.target().space.size()}, chance_above(1, 2.0 / 3)};
  for (size_t i = 0; i < terciles[0].flat().size(); ++i) {
    // Where there are no terciles, the bound is missing, and so are the chances.
    const float masked = 0 * forecast.reference.lower_tercile.data()[i];
    const float not_below = terciles[0].data()[i] + masked, above = std::min(not_below, terciles[2].data()[i]);
    terciles[0].data()[i] = 1 - not_below;
    terciles[1].data()[i] = not_below - above;
    terciles[2].data()[i] = above;
  }
  for (size_t i = 0; i < forecast.percentiles.size(); ++i)
    forecast.percentile_exceedance.push_back(chance_above(2 + i, forecast.percentiles[i] / 100));
  for (const double threshold : forecast.thresholds)
    forecast.exceedance.push_back(
        located(distribution.chance_above({leads_, frame_.places(), static_cast<float>(threshold)})));
}

// A box is one more place, with the means of its places' bounds and factors, and errors of its own.
Estimate Issuer::estimate_indices(const Draft& drafted, float correction) const {
  const size_t count = record_.indices.size();
  Matrix<float> mean(leads_, count), scale = pipeline_.spread.index_size;
  Bounds bounds{.is_amount = drafted.bounds.is_amount, .dry_share = std::vector<float>(count)};
  std::vector<float> usual;
  for (size_t index = 0; index < count; ++index) {
    const Region box = frame_.places_of(record_.indices[index]);
    const auto over_box = [&](std::span<const float> values) { return region_mean(values, frame_.space, box); };
    bounds.lower.push_back(std::fmax(over_box(drafted.bounds.lower), -HUGE_VALF));
    bounds.upper.push_back(std::fmin(over_box(drafted.bounds.upper), HUGE_VALF));
    usual.push_back(over_box(frame_.climate.climatology.mean()));
    for (size_t lead = 0; lead < leads_; ++lead) {
      mean(lead, index) = over_box(drafted.mean.row(lead));
      double squares = 0;
      for (const size_t place : box.locations) squares += std::pow(drafted.factors.forecast(lead, place), 2);
      scale(lead, index) *=
          correction * static_cast<float>(std::sqrt(squares / static_cast<double>(box.locations.size())));
    }
  }
  return estimate_of({std::move(mean), std::move(scale), bounds, usual});
}

Matrix<float> Issuer::located(Matrix<float> values) const {
  return frame_.climate.climatology.on_locations(std::move(values), record_.target.series.space.size());
}

}  // namespace eofcast
