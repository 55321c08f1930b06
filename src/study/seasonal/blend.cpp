#include "study/seasonal/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eofcast::seasonal {
namespace {

/// The inverse variance of a weight around its prior, and what is added to it while the part's skill is in doubt.
constexpr double prior_strength = 16, doubtful_strength = 150;
/// The likelihood ratio against climatology at which half the doubt is gone. It is high because held-out years share
/// their training years, so that noise alone often gives a large ratio.
constexpr double convincing_ratio = 3000;
/// With this many independent series, the priors count half.
constexpr double half_trust = 1.5;
constexpr int sweeps = 200;

/// Minimises w'Aw - 2b'w over weights that sum to 1, by moving weight within one pair after another.
std::vector<double> least_on_simplex(const Matrix<double>& a, const std::vector<double>& b) {
  std::vector<double> weights(b.size());
  weights.back() = 1;
  const auto slope = [&](size_t i) {
    return std::inner_product(weights.begin(), weights.end(), a.row(i).begin(), -b[i]);
  };
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (size_t to = 0; to < b.size(); ++to) {
      for (size_t from = to + 1; from < b.size(); ++from) {
        const double curvature = a(to, to) + a(from, from) - 2 * a(to, from);
        if (!(curvature > 0)) continue;
        const double moved = std::clamp((slope(from) - slope(to)) / curvature, -weights[to], weights[from]);
        weights[to] += moved;
        weights[from] -= moved;
      }
    }
  }
  return weights;
}

}  // namespace

std::vector<Part> parts_of(const std::string& kind, bool has_predictors) {
  if (kind != "auto") return {{kind, 1}};
  if (!has_predictors) return {{"trend", 0.8}, {"damped-persistence", 0}};
  return {{"kernel", 0.45}, {"ridge", 0.15}, {"pcr", 0.05}, {"cca", 0.1},
          {"trend", 0.25},  {"stepwise", 0}, {"ga-mlp", 0}, {"damped-persistence", 0}};
}

void Evidence::add(const Evidence& other) {
  if (products.empty()) products = Matrix<double>(other.products.rows(), other.products.columns());
  std::ranges::transform(products.flat(), other.products.flat(), products.data(), std::plus());
  years += other.years;
}

double Evidence::error(std::span<const double> weights) const {
  const size_t observed = weights.size();
  double sum = products(observed, observed);
  for (size_t i = 0; i < observed; ++i)
    sum += weights[i] *
           std::inner_product(weights.begin(), weights.end(), products.row(i).begin(), -2 * products(i, observed));
  return std::max(sum, 0.0);
}

std::vector<double> blend_weights(const std::vector<Part>& parts, const Evidence& evidence, double freedom) {
  const size_t count = parts.size();
  if (count == 1) return {1.0};
  const double total = evidence.products(count, count), cases = evidence.years * freedom;
  if (!(total > 0)) return std::vector<double>(count);
  std::vector<double> alone(count);
  for (size_t i = 0; i < count; ++i)
    alone[i] = std::max(total - 2 * evidence.products(i, count) + evidence.products(i, i), 0.0);
  // The noise is what the best single part, or climatology, leaves.
  const double noise = std::min(total, std::ranges::min(alone)) / cases;
  const double trust = freedom / (freedom + half_trust);

  // Climatology is the last part: it departs from itself by nothing, and its weight is free.
  Matrix<double> a(count + 1, count + 1);
  std::vector<double> b(count + 1);
  for (size_t i = 0; i < count; ++i) {
    std::copy_n(evidence.products.row(i).begin(), count, a.row(i).begin());
    const double doubt = 1 / (1 + std::pow(total / alone[i], cases / 2) / convincing_ratio);
    const double penalty = noise * (prior_strength + doubt * doubtful_strength);
    a(i, i) += penalty;
    b[i] = evidence.products(i, count) + penalty * trust * parts[i].prior;
  }
  std::vector<double> weights = least_on_simplex(a, b);
  weights.pop_back();
  return weights;
}

}  // namespace eofcast::seasonal
