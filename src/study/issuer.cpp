#include "study/issuer.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "learn/kinds.hpp"
#include "study/heatwaves.hpp"
#include "study/normals_fit.hpp"
#include "study/products.hpp"

namespace eofcast {
namespace {

/// In standard deviations. One wilder error says no more of a change of regime than this does.
constexpr float wildest_recent_error = 5;

Matrix<float> product(Matrix<float> a, const Matrix<float>& b, float factor) {
  for (size_t i = 0; i < a.flat().size(); ++i) a.data()[i] *= b.data()[i] * factor;
  return a;
}

/// The standard deviation of the climate, from that of the errors and the share of its variance that they are.
Matrix<float> scale_of_climate(Matrix<float> error, const Matrix<float>& unexplained) {
  for (size_t i = 0; i < error.flat().size(); ++i) error.data()[i] /= std::sqrt(std::max(unexplained.data()[i], 1e-6F));
  return error;
}

bool is_climatology(const Parts& parts) {
  return parts.kinds.size() == 1 && parts.kinds.front()->name == "climatology";
}

/// A total or a count is one, however little it varies. A date is never a share of another.
bool is_shown_as_amount(const Input& target, const Bounds& bounds) {
  if (target.statistic == Statistic::mean) return bounds.is_amount;
  return target.statistic != Statistic::onset &&
         std::ranges::all_of(bounds.lower, [](float least) { return least >= 0; });
}

/// The root mean square over a box, at one lead.
float typical_in(const Region& box, std::span<const float> values) {
  double squares = 0;
  for (const size_t place : box.locations) squares += std::pow(values[place], 2);
  return static_cast<float>(std::sqrt(squares / static_cast<double>(box.locations.size())));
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

Forecast Issuer::make(Case issue, const Observer& observer, bool with_products) {
  const size_t reach = std::min(issue.row, track_record_.reach(issue.target().time, issue.row));
  for (Case earlier{&record_, std::max(next_row_, issue.row - reach)}; earlier.row < issue.row; ++earlier.row)
    if (track_record_.counts(earlier) && frame_.awaited(earlier).empty()) draft(earlier, {});
  const Draft drafted = draft(issue, observer);
  next_row_ = std::max(next_row_, issue.row + 1);
  const float correction = track_record_.correction(issue.row);
  const Distribution distribution{drafted.mean, product(drafted.factors.forecast, pipeline_.spread.size, correction),
                                  drafted.bounds, frame_.climate.climatology.mean(), pipeline_.spread.shapes};

  const Spread& spread = pipeline_.spread;
  const Prospect prospect{distribution,
                          pipeline_.normals,
                          issue.target(),
                          issue.row,
                          spread.size,
                          scale_of_climate(product(drafted.factors.normal, spread.size, 1), spread.unexplained),
                          drafted.guided.empty()
                              ? spread.unexplained
                              : product(product(spread.unexplained, drafted.guided, 1), drafted.guided, 1),
                          is_climatology(pipeline_.parts)};

  const ForecastSettings& wanted = settings_.forecast;
  Forecast forecast = forecast_of(prospect, wanted);
  forecast.init = issue.init();
  forecast.is_amount = is_shown_as_amount(record_.target, drafted.bounds);
  for (const size_t lead : prospect.steps()) forecast.valid_time.push_back(issue.valid_time(lead));
  if (with_products) add_products(prospect, forecast);
  add_indices(issue, drafted, correction, with_products, forecast);
  if (wanted.members > 0) {
    const Matrix<float> deviates =
        pipeline_.spread.perturbations(wanted.members, Random(settings_.seed).fork("members").fork(forecast.init));
    for (size_t member = 0; member < deviates.rows(); ++member)
      forecast.members.push_back(prospect.located(distribution.member(deviates.row(member))));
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

// A box is one more place, with the means of its places' bounds and factors, and errors of its own.
void Issuer::add_indices(Case issue, const Draft& drafted, float correction, bool with_products,
                         Forecast& forecast) const {
  const size_t count = record_.indices.size();
  const Matrix<float>& size = pipeline_.spread.index_size;
  Matrix<float> mean(leads_, count), scale = size, normal_scale = size, guided(leads_, count, 1.0F);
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
      scale(lead, index) *= correction * typical_in(box, drafted.factors.forecast.row(lead));
      if (!with_products) continue;
      normal_scale(lead, index) *= typical_in(box, drafted.factors.normal.row(lead));
      if (!drafted.guided.empty()) guided(lead, index) = typical_in(box, drafted.guided.row(lead));
    }
  }
  const Distribution distribution{std::move(mean), std::move(scale), bounds, usual};
  forecast.indices = estimate_of(distribution);
  if (!with_products || !pipeline_.normals.of_boxes) return;

  const Normals& normals = *pipeline_.normals.of_boxes;
  require_intact(normals.variance.size() == count);
  Matrix<float> unexplained = product(size, size, 1);
  for (size_t i = 0; i < unexplained.flat().size(); ++i)
    unexplained.data()[i] = std::fmin(unexplained.data()[i] / normals.variance[i % count], 1.0F);
  const size_t rows = std::min(issue.row + 1, normals.heatwave_index > 0 ? heatwave_past_days : 1);
  const Series past = box_record(record_, {issue.row + 1 - rows, issue.row + 1});
  const Prospect prospect{distribution,
                          normals,
                          past,
                          rows - 1,
                          size,
                          scale_of_climate(std::move(normal_scale), unexplained),
                          product(product(unexplained, guided, 1), guided, 1),
                          is_climatology(pipeline_.parts)};
  Forecast boxes = forecast_of(prospect, settings_.forecast);
  std::tie(boxes.init, boxes.valid_time, boxes.is_amount) =
      std::tie(forecast.init, forecast.valid_time, forecast.is_amount);
  add_products(prospect, boxes);
  forecast.boxes = std::make_shared<const Forecast>(std::move(boxes));
}

}  // namespace eofcast
