#include "study/seasonal/law.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace eofcast::seasonal {
namespace {

namespace policies = boost::math::policies;
/// Forecasts are stored in single precision.
using Quick = policies::policy<policies::promote_double<false>, policies::digits10<9>,
                               policies::overflow_error<policies::ignore_error>>;

/// Below this shape the mean would lie above the 80% interval. Above the other, the skew is negligible.
constexpr double least_shape = 0.1, most_shape = 1e5;

}  // namespace

Law Law::normal(double mean, double variance) {
  Law law;
  law.mean_ = mean;
  law.scale_ = std::sqrt(variance);
  return law;
}

Law Law::rainfall(double mean, double variance, double none) {
  if (mean <= 0 || variance <= 0) return normal(std::max(mean, 0.0), 0);
  if (mean * mean > most_shape * variance) return normal(mean, variance);
  // Rain that comes in independent events of equal size is dry this often, and no other mix of events more often.
  none = std::min({none, std::exp(-mean * mean / variance), 1 - 1e-9});
  const double wet_mean = mean / (1 - none), wet_variance = (variance + mean * mean) / (1 - none) - wet_mean * wet_mean;
  const double shape = wet_variance > 0 ? wet_mean * wet_mean / wet_variance : most_shape;
  Law law;
  law.mean_ = mean;
  law.none_ = none;
  law.shape_ = std::clamp(shape, least_shape, most_shape);
  law.scale_ = wet_mean / law.shape_;
  return law;
}

double Law::quantile(double level) const {
  level = std::clamp(level, 1e-9, 1 - 1e-9);
  if (shape_ == 0) return mean_ - scale_ * std::numbers::sqrt2 * boost::math::erfc_inv(2 * level, Quick());
  return level <= none_ ? 0 : scale_ * boost::math::gamma_p_inv(shape_, (level - none_) / (1 - none_), Quick());
}

double Law::chance_up_to(double value) const {
  if (scale_ == 0) return value >= mean_ ? 1 : 0;
  if (shape_ == 0) return std::erfc((mean_ - value) / (scale_ * std::numbers::sqrt2)) / 2;
  return value < 0 ? 0 : none_ + (1 - none_) * boost::math::gamma_p(shape_, value / scale_, Quick());
}

}  // namespace eofcast::seasonal
