#include "verify/box_series.hpp"

#include <cmath>

namespace eofcast::verify {
namespace {

float value_at(View<const float> matrix, size_t lead, size_t location) {
  return matrix.empty() ? missing_value : matrix(lead, location);
}

template <class Value>
float mean_over(std::span<const size_t> locations, std::span<const double> weight, Value value) {
  double sum = 0, area = 0;
  for (const size_t location : locations) {
    sum += weight[location] * value(location);
    area += weight[location];
  }
  return static_cast<float>(sum / area);
}

}  // namespace

BoxOutcome box_means(const Outcome& issue, std::span<const double> weight, const Region& box, size_t index) {
  const Forecast& forecast = issue.forecast;
  const Reference& reference = issue.reference;
  const Matrix<float> blank(forecast.leads(), 1, missing_value);
  BoxOutcome result{
      .forecast = {.field = {blank, blank, blank}, .members = std::vector(forecast.members.size(), blank)},
      .reference = {blank, blank},
      .observed = blank};
  for (size_t lead = 0; lead < forecast.leads(); ++lead) {
    std::vector<size_t> issued, scored;
    for (const size_t location : box.locations) {
      if (!std::isfinite(forecast.field.mean(lead, location))) continue;
      issued.push_back(location);
      if (std::isfinite(issue.observed(lead, location) + reference.climatology(lead, location)))
        scored.push_back(location);
    }
    const auto mean = [&](View<const float> field, std::span<const size_t> locations) {
      return mean_over(locations, weight, [&](size_t location) { return value_at(field, lead, location); });
    };
    result.observed(lead, 0) = mean(issue.observed, scored);
    result.reference.climatology(lead, 0) = mean(reference.climatology, scored);
    result.reference.persistence(lead, 0) = mean_over(scored, weight, [&](size_t location) {
      const float carried = value_at(reference.persistence, lead, location);
      return std::isfinite(carried) ? carried : reference.climatology(lead, location);
    });
    for (size_t member = 0; member < forecast.members.size(); ++member)
      result.forecast.members[member](lead, 0) = mean(forecast.members[member], scored);

    Estimate& estimate = result.forecast.field;
    estimate.mean(lead, 0) = mean(forecast.field.mean, scored);
    // The interval was issued for the whole box, so it moves with the mean when part of the box is unobserved.
    const float shift = estimate.mean(lead, 0) - mean(forecast.field.mean, issued);
    estimate.lower(lead, 0) = value_at(forecast.indices.lower, lead, index) + shift;
    estimate.upper(lead, 0) = value_at(forecast.indices.upper, lead, index) + shift;
  }
  return result;
}

void TrackRecorder::add(const Outcome& issue, size_t location) {
  const Estimate& field = issue.forecast.field;
  for (size_t lead = 0; lead < issue.forecast.leads(); ++lead)
    add({field.mean(lead, location), value_at(field.lower, lead, location), value_at(field.upper, lead, location),
         issue.observed(lead, location), issue.reference.climatology(lead, location)});
}

Track TrackRecorder::finish(size_t leads) const {
  const auto collect = [&](float Entry::*part) {
    Matrix<float> values(entries_.size() / leads, leads);
    for (size_t i = 0; i < entries_.size(); ++i) values.flat()[i] = entries_[i].*part;
    return values;
  };
  return {.name = name_,
          .forecast = {collect(&Entry::mean), collect(&Entry::lower), collect(&Entry::upper)},
          .observed = collect(&Entry::observed),
          .climatology = collect(&Entry::climatology)};
}

}  // namespace eofcast::verify
