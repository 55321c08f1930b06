#include "study/steps/weights.hpp"

#include <algorithm>
#include <cmath>

#include "core/linalg.hpp"

namespace eofcast {
namespace {

// Moves weight from the part with the steepest gradient to the one with the least, until the two agree.
std::vector<double> on_simplex(const ErrorProducts& products, double penalty, const std::vector<bool>& allowed) {
  const size_t parts = products.rows();
  const auto entry = [&](size_t a, size_t b) { return products(a, b) + (a == b ? penalty : 0); };
  const auto is_allowed = [&](size_t part) { return allowed.empty() || allowed[part]; };
  size_t start = 0;
  while (!is_allowed(start)) ++start;
  std::vector<double> weights(parts), gradient(parts);
  weights[start] = 1;
  for (size_t part = 0; part < parts; ++part) gradient[part] = entry(part, start);
  for (int round = 0; round < 2000; ++round) {
    size_t from = std::ranges::max_element(weights) - weights.begin(), to = from;
    for (size_t part = 0; part < parts; ++part) {
      if (weights[part] > 0 && gradient[part] > gradient[from]) from = part;
      if (is_allowed(part) && gradient[part] < gradient[to]) to = part;
    }
    const double slope = gradient[from] - gradient[to],
                 curvature = entry(from, from) + entry(to, to) - 2 * entry(from, to);
    if (slope <= 1e-7 * std::abs(gradient[from])) break;
    const double moved = curvature > 0 ? std::min(weights[from], slope / curvature) : weights[from];
    weights[from] -= moved;
    weights[to] += moved;
    for (size_t part = 0; part < parts; ++part) gradient[part] += moved * (entry(part, to) - entry(part, from));
  }
  return weights;
}

}  // namespace

// For any weights of the forecasts, the best corrections are linear in them. So each forecast is first given its own
// best corrections, and the corrected forecasts are weighed.
std::vector<double> best_weights(const ErrorProducts& products, const WeightRules& rules) {
  const size_t forecasts = rules.forecasts;
  std::vector<size_t> used;
  for (size_t part = forecasts; part < products.rows(); ++part) {
    if (products(part, part) > 0 && (rules.allowed.empty() || rules.allowed[part])) used.push_back(part);
  }
  Matrix<double> gram(used.size(), used.size()), cross(used.size(), forecasts);
  for (size_t i = 0; i < used.size(); ++i) {
    for (size_t j = 0; j < used.size(); ++j) gram(i, j) = products(used[i], used[j]);
    gram(i, i) += rules.correction_penalty + 1e-6 * gram(i, i);
    const double pull = rules.expected.empty() ? 0 : rules.correction_penalty * rules.expected[used[i]];
    for (size_t part = 0; part < forecasts; ++part) cross(i, part) = pull - products(used[i], part);
  }
  auto corrected = ErrorProducts::copy_of(products.view().row_range(0, forecasts).column_range(0, forecasts));
  const Matrix<double> shares = linalg::solve_symmetric(gram, cross);
  if (!used.empty())
    linalg::multiply_into(corrected.view(), cross, shares, {.transpose_a = true, .scale = -1, .keep = 1});

  std::vector<double> weights = on_simplex(corrected, rules.penalty, rules.allowed);
  weights.resize(products.rows());
  for (size_t i = 0; i < used.size(); ++i)
    for (size_t part = 0; part < forecasts; ++part) weights[used[i]] += shares(i, part) * weights[part];
  return weights;
}

}  // namespace eofcast
