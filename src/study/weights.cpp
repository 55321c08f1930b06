#include "study/weights.hpp"

#include <algorithm>
#include <cmath>

#include "core/linalg.hpp"
#include "learn/pretrained/adaptation.hpp"

namespace eofcast {
namespace {

// Moves weight from the part with the steepest gradient to the one with the least, until the two agree.
std::vector<double> on_simplex(const ErrorProducts& products, const std::vector<bool>& allowed) {
  // A dozen parts settle in far fewer, unless two of them are all but the same.
  constexpr int most_rounds = 2000;
  const size_t parts = products.rows();
  const auto is_allowed = [&](size_t part) { return allowed.empty() || allowed[part]; };
  size_t start = 0;
  while (!is_allowed(start)) ++start;
  std::vector<double> weights(parts), gradient(parts);
  weights[start] = 1;
  for (size_t part = 0; part < parts; ++part) gradient[part] = products(part, start);
  for (int round = 0; round < most_rounds; ++round) {
    size_t from = std::ranges::max_element(weights) - weights.begin(), to = from;
    for (size_t part = 0; part < parts; ++part) {
      if (weights[part] > 0 && gradient[part] > gradient[from]) from = part;
      if (is_allowed(part) && gradient[part] < gradient[to]) to = part;
    }
    const double slope = gradient[from] - gradient[to],
                 curvature = products(from, from) + products(to, to) - 2 * products(from, to);
    if (slope <= 1e-7 * std::abs(gradient[from])) break;
    const double moved = curvature > 0 ? std::min(weights[from], slope / curvature) : weights[from];
    weights[from] -= moved;
    weights[to] += moved;
    for (size_t part = 0; part < parts; ++part) gradient[part] += moved * (products(part, to) - products(part, from));
  }
  return weights;
}

}  // namespace

// For any weights of the forecasts, the best corrections are linear in them. So each forecast is first given its own
// best corrections, and the corrected forecasts are weighed.
std::vector<double> best_weights(const ErrorProducts& products, const WeightRules& rules) {
  const size_t forecasts = rules.forecasts;
  const auto penalty = [&](size_t part) { return rules.penalty.empty() ? 0 : rules.penalty[part]; };
  const auto pull = [&](size_t part) { return rules.expected.empty() ? 0 : penalty(part) * rules.expected[part]; };
  std::vector<size_t> used;
  for (size_t part = forecasts; part < products.rows(); ++part) {
    if (products(part, part) > 0 && (rules.allowed.empty() || rules.allowed[part])) used.push_back(part);
  }
  Matrix<double> gram(used.size(), used.size()), cross(used.size(), forecasts);
  for (size_t i = 0; i < used.size(); ++i) {
    for (size_t j = 0; j < used.size(); ++j) gram(i, j) = products(used[i], used[j]);
    gram(i, i) += penalty(used[i]) + 1e-6 * gram(i, i);
    for (size_t part = 0; part < forecasts; ++part) cross(i, part) = pull(used[i]) - products(used[i], part);
  }
  auto corrected = ErrorProducts::copy_of(products.view().row_range(0, forecasts).column_range(0, forecasts));
  const Matrix<double> shares = linalg::solve_symmetric(gram, cross);
  if (!used.empty())
    linalg::multiply_into(corrected.view(), cross, shares, {.transpose_a = true, .scale = -1, .keep = 1});

  // Since the weights add up to 1, the pull toward the expected ones can be written as products too.
  for (size_t a = 0; a < forecasts; ++a)
    for (size_t b = 0; b < forecasts; ++b) corrected(a, b) += (a == b ? penalty(a) : 0) - pull(a) - pull(b);
  std::vector<double> weights = on_simplex(corrected, rules.allowed);
  weights.resize(products.rows());
  for (size_t i = 0; i < used.size(); ++i)
    for (size_t part = 0; part < forecasts; ++part) weights[used[i]] += shares(i, part) * weights[part];
  return weights;
}

WeightRules Favourite::within(WeightRules rules, size_t parts) const {
  if (!left_out) return rules;
  rules.allowed.resize(parts, true);
  rules.allowed[part] = false;
  return rules;
}

// Along the line from the blend to the favourite alone, the error is a parabola. The record tells its curvature well,
// but only roughly where its least lies.
void Favourite::draw(std::vector<double>& blend, size_t lead, const ErrorProducts& products, double cases) const {
  if (left_out || weights.empty() || weights[lead] <= blend[part]) return;
  std::vector<double> way(blend.size());
  for (size_t other = 0; other < way.size(); ++other) way[other] = (other == part ? 1 : 0) - blend[other];
  const double here = blended_error(products, blend), curvature = blended_error(products, way);
  if (!(here > 0) || !(curvature > 0)) return;
  const double vouched = (weights[lead] - blend[part]) / (1 - blend[part]);
  const double found = std::min(vouched, (here + curvature - products(part, part)) / (2 * curvature));
  const double worth = pretrained::worth_of_held_out((vouched - found) * std::sqrt(cases * curvature / here));
  const double share = std::max(0.0, (worth * vouched + cases * found) / (worth + cases));
  for (size_t other = 0; other < way.size(); ++other) blend[other] += share * way[other];
}

}  // namespace eofcast
