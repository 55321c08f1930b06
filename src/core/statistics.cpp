#include "core/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace eofcast {
namespace {

namespace policies = boost::math::policies;
using InDouble = policies::policy<policies::promote_double<false>>;
using Quick = policies::policy<policies::promote_double<false>, policies::digits10<8>,
                               policies::overflow_error<policies::ignore_error>>;

/// The quantiles at 0 and 1 are infinite.
double inside(double level) { return std::clamp(level, 1e-9, 1 - 1e-9); }

}  // namespace

double normal_below(double deviate) { return std::erfc(-deviate / std::numbers::sqrt2) / 2; }

double normal_quantile(double level) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * inside(level), InDouble());
}

double student_quantile(double freedom, double level) {
  return quantile(boost::math::students_t_distribution<double, InDouble>(freedom), inside(level));
}

double gamma_below(double shape, double value) { return boost::math::gamma_p(shape, value, Quick()); }

double gamma_quantile(double shape, double level) { return boost::math::gamma_p_inv(shape, inside(level), Quick()); }

double gamma_shape(double log_ratio) {
  // Thom's estimate is near, and the ratio is nearly inverse to the shape, so each step gains a digit or more.
  constexpr int steps = 8;
  double shape = (1 + std::sqrt(1 + 4 * log_ratio / 3)) / (4 * log_ratio);
  for (int step = 0; step < steps; ++step)
    shape *= (std::log(shape) - boost::math::digamma(shape, InDouble())) / log_ratio;
  return shape;
}

double f_test_probability(double statistic, double freedom) {
  if (!(statistic > 0)) return 1;
  return boost::math::ibeta(freedom / 2, 0.5, freedom / (freedom + statistic), InDouble());
}

}  // namespace eofcast
