#include "study/error_state.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linalg.hpp"
#include "study/distribution.hpp"

namespace eofcast {
namespace {

/// A place that has been still for a while can start to move, so its volatility counts as at least this.
constexpr float least_volatility = 0.05F;
/// The normal of a dry season counts as at least this share of the year's mean.
constexpr float least_normal = 1e-3F;
/// The standard deviation of the prior on each exponent.
constexpr double exponent_deviation = 0.15;
/// The loss is smooth and convex, and Newton's method needs no more.
constexpr int newton_steps = 5;
/// More errors than these pin five exponents no further.
constexpr size_t most_errors = 20'000;

/// The covariance of a place's last two anomalies, given what was observed, in units of the variance of a shock.
struct Uncertainty {
  double last = 0, shared = 0, before = 0;

  void step(double of_last, double of_before) {
    *this = {of_last * of_last * last + 2 * of_last * of_before * shared + of_before * of_before * before + 1,
             of_last * last + of_before * shared, last};
  }
  void observe() { *this = {0, 0, before - shared * shared / last}; }
};

}  // namespace

float season_state(float factor) { return std::log(factor); }

float spell_state(float volatility) { return std::log((volatility + least_volatility) / (1 + least_volatility)); }

void set_amount_state(float forecast, float normal, float usual, ErrorState& state) {
  if (!(usual > 0)) return;
  normal = std::max(normal, least_normal * usual);
  state[normal_term] = std::log(normal / usual);
  state[level_term] = std::log(relative_level(forecast, normal));
}

float scale_factor(const ErrorState& exponents, const ErrorState& state) {
  return std::exp(std::inner_product(exponents.begin(), exponents.end(), state.begin(), 0.0F));
}

// The likelihood is Laplace's, which a few wild errors do not sway.
ErrorState fit_exponents(std::span<const StatedError> errors, double independent_cases, bool is_amount) {
  // The variance of an amount made of independent events is in proportion to its mean.
  const ErrorState prior = is_amount ? ErrorState{0, 0, 0.5, 0.5, 0} : ErrorState{0, 1, 0, 0, 0};
  ErrorState exponents = prior;
  if (errors.empty()) return exponents;
  const size_t stride = 1 + errors.size() / most_errors;
  const double weight = independent_cases * static_cast<double>(stride) / static_cast<double>(errors.size());
  for (int step = 0; step < newton_steps; ++step) {
    Matrix<double> curvature(state_terms, state_terms), slope(state_terms, 1);
    for (size_t i = 0; i < errors.size(); i += stride) {
      const ErrorState& state = errors[i].state;
      const double size = std::abs(errors[i].error) / scale_factor(exponents, state);
      for (size_t a = 0; a < state_terms; ++a) {
        slope(a, 0) += weight * (size - 1) * state[a];
        // Far from the answer, the expected curvature keeps the steps short.
        for (size_t b = 0; b < state_terms; ++b) curvature(a, b) += weight * (size + 1) / 2 * state[a] * state[b];
      }
    }
    for (size_t a = always + 1; a < state_terms; ++a) {
      slope(a, 0) -= (exponents[a] - prior[a]) / (exponent_deviation * exponent_deviation);
      curvature(a, a) += 1 / (exponent_deviation * exponent_deviation);
    }
    const Matrix<double> change = linalg::solve_symmetric(curvature, slope);
    for (size_t a = 0; a < state_terms; ++a) exponents[a] += static_cast<float>(change(a, 0));
  }
  double squares = 0;
  for (const StatedError& each : errors) squares += std::pow(scale_factor(exponents, each.state), 2);
  exponents[always] -= static_cast<float>(std::log(squares / static_cast<double>(errors.size())) / 2);
  return exponents;
}

// A Kalman filter on the place's autoregression.
std::vector<float> widening_by_gaps(const Climate& climate, Case issue, size_t place, size_t leads) {
  const auto observed = [&](size_t back) {
    return back <= issue.row &&
           !std::isnan(issue.target().values(issue.row - back, climate.climatology.locations()[place]));
  };
  if (observed(0) && observed(1)) return {};
  const double of_last = climate.next(place, 1, 0), of_before = climate.next(place, 0, 1);
  Uncertainty gappy, whole;
  for (size_t back = Anomalies::gap_memory + 1; back-- > 0;) {
    gappy.step(of_last, of_before);
    if (observed(back)) gappy.observe();
  }
  std::vector<float> factors(leads);
  for (float& factor : factors) {
    gappy.step(of_last, of_before);
    whole.step(of_last, of_before);
    factor = static_cast<float>(std::sqrt(gappy.last / whole.last));
  }
  return factors;
}

}  // namespace eofcast
