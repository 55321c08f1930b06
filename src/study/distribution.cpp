#include "study/distribution.hpp"

#include <cmath>

#include "core/parallel.hpp"
#include "transform/frame.hpp"

namespace eofcast {
namespace {

/// What lies beyond a bound is put at it, which draws the mean away. This is how far the centre must move toward the
/// bound to make up for that, for a normal distribution whose mean is `room` from it; both in standard deviations.
float shift_toward_bound(float room) {
  // The least room leaves a chance of an eighth that a forecast at the bound is wrong. The most needs no shift.
  constexpr double least_room = 0.06, most_room = 3, density_at_centre = 0.39894228;
  constexpr int newton_steps = 5;
  if (!(room < most_room)) return 0;
  const double wanted = std::max<double>(room, least_room);
  double centre = wanted;
  for (int step = 0; step < newton_steps; ++step)
    centre = (wanted - density_at_centre * std::exp(-centre * centre / 2)) / normal_below(centre);
  return room - static_cast<float>(centre);
}

}  // namespace

float Distribution::centre(size_t lead, size_t place) const {
  const float value = mean(lead, place), size = scale(lead, place);
  const float below = value - bounds.lower[place], above = bounds.upper[place] - value;
  if (!(size > 0) || bounds.is_amount_at(place)) return value;
  return value + (below < above ? -size : size) * shift_toward_bound(std::max(std::min(below, above), 0.0F) / size);
}

AmountDistribution::AmountDistribution(double mean, double deviation, double none) {
  // Below this shape the mean would lie above the 80% interval. Above the other, the amount is as good as certain.
  constexpr double least_shape = 0.1, most_shape = 1e7;
  if (!(mean > 0)) return;
  const double variance = deviation * deviation;
  // Rain that comes in independent events of equal size is dry this often, and no other mix of events more often.
  none_ = std::min({none, std::exp(-mean * mean / variance), 1 - 1e-9});
  const double wet_mean = mean / (1 - none_),
               wet_variance = (variance + mean * mean) / (1 - none_) - wet_mean * wet_mean;
  shape_ = wet_variance > 0 ? std::clamp(wet_mean * wet_mean / wet_variance, least_shape, most_shape) : most_shape;
  scale_ = wet_mean / shape_;
}

double AmountDistribution::quantile(double level) const {
  return level <= none_ ? 0 : scale_ * gamma_quantile(shape_, (level - none_) / (1 - none_));
}

double AmountDistribution::chance_up_to(double value) const {
  if (value < 0 || scale_ == 0) return value < 0 ? 0 : 1;
  return none_ + (1 - none_) * gamma_below(shape_, value / scale_);
}

AmountDistribution Distribution::amount(size_t lead, size_t place) const {
  // If rain comes in independent events, the chance of none falls exponentially with the mean.
  return {mean(lead, place), scale(lead, place),
          std::pow(bounds.dry_share[place], relative_level(mean(lead, place), usual[place]))};
}

template <class Work>
void Distribution::for_each_lead(const Work& work) const {
  const ErrorShape normal;
  parallel_blocks(mean.rows(), mean.columns() <= Frame::few_places ? mean.rows() : 1, [&](size_t first, size_t count) {
    for (size_t lead = first; lead < first + count; ++lead) work(lead, shapes.empty() ? normal : shapes[lead]);
  });
}

Matrix<float> Distribution::quantile(double level) const {
  Matrix<float> values = mean;
  for_each_lead([&](size_t lead, const ErrorShape& shape) {
    const float error = shape.quantile(level);
    const std::span<float> out = values.row(lead);
    for (size_t i = 0; i < out.size(); ++i) out[i] = bounds.clamp(i, centre(lead, i) + scale(lead, i) * error);
    for (size_t i = 0; bounds.is_amount && i < out.size(); ++i)
      if (bounds.is_amount_at(i) && !std::isnan(out[i])) out[i] = static_cast<float>(amount(lead, i).quantile(level));
  });
  return values;
}

Matrix<float> Distribution::member(std::span<const float> deviates) const {
  Matrix<float> values = mean;
  for_each_lead([&](size_t lead, const ErrorShape& /*shape*/) {
    const std::span<float> out = values.row(lead);
    for (size_t i = 0; i < out.size(); ++i) {
      const float deviate = deviates[lead * out.size() + i];
      out[i] = bounds.is_amount_at(i) && !std::isnan(out[i])
                   ? static_cast<float>(amount(lead, i).quantile(normal_below(deviate)))
                   : bounds.clamp(i, centre(lead, i) + scale(lead, i) * deviate);
    }
  });
  return values;
}

Matrix<float> Distribution::chance_above(Matrix<float> thresholds) const {
  for_each_lead([&](size_t lead, const ErrorShape& shape) {
    for (size_t i = 0; i < thresholds.columns(); ++i) {
      float& value = thresholds(lead, i);
      const float above_mean = value - centre(lead, i);
      if (std::isnan(above_mean)) {
        value = missing_value;
      } else if (value < bounds.lower[i] || value >= bounds.upper[i]) {
        value = value < bounds.lower[i] ? 1 : 0;
      } else if (bounds.is_amount_at(i)) {
        value = static_cast<float>(1 - amount(lead, i).chance_up_to(value));
      } else {
        value = scale(lead, i) > 0 ? 1 - shape.below(above_mean / scale(lead, i)) : above_mean < 0 ? 1.0F : 0.0F;
      }
    }
  });
  return thresholds;
}

}  // namespace eofcast
