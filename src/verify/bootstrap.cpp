#include "verify/bootstrap.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <vector>

namespace eofcast::verify {
namespace {

constexpr size_t resamples = 1000, fewest_issues = 8, fewest_blocks = 3;

/// The length that is best for a first-order autoregression with the same lag-one correlation, and at least twice
/// the reach of the overlap, so that most pairs of issues that share an error stay together.
size_t block_length(std::span<const Losses> issues, double ratio, size_t overlap) {
  double variance = 0, covariance = 0, previous = 0;
  for (const Losses& issue : issues) {
    const double excess = issue.forecast - ratio * issue.reference;
    variance += excess * excess;
    covariance += excess * previous;
    previous = excess;
  }
  const double memory = variance > 0 ? std::clamp(covariance / variance, 0.0, 0.99) : 0;
  const double reach = 2 * memory / (1 - memory * memory);
  const auto best = static_cast<size_t>(std::ceil(std::cbrt(1.5 * static_cast<double>(issues.size()) * reach * reach)));
  return std::min(std::max(best, 2 * overlap - 1), issues.size() / fewest_blocks);
}

/// Percentile intervals from few blocks are too narrow, as a normal interval is where Student's t is due.
double widening(double blocks) {
  constexpr double normal_quantile = 1.959964;
  return quantile(boost::math::students_t(blocks - 1), 0.975) / normal_quantile * std::sqrt(blocks / (blocks - 1));
}

double log_ratio(Losses total) {
  constexpr double tiny = 1e-100;
  return std::log(std::max(total.forecast, tiny) / std::max(total.reference, tiny));
}

/// Running totals over the issues twice over, so that a block that wraps is one subtraction.
std::vector<Losses> running_totals(std::span<const Losses> issues) {
  std::vector<Losses> running(2 * issues.size() + 1);
  for (size_t i = 0; i + 1 < running.size(); ++i) {
    const Losses& issue = issues[i % issues.size()];
    running[i + 1] = {running[i].forecast + issue.forecast, running[i].reference + issue.reference};
  }
  return running;
}

}  // namespace

std::optional<SkillInterval> bootstrap_skill(std::span<const Losses> issues, size_t overlap, Random random) {
  const size_t count = issues.size();
  if (count < std::max(fewest_issues, fewest_blocks * overlap)) return std::nullopt;
  const std::vector<Losses> running = running_totals(issues);
  if (!(running[count].reference > 0)) return std::nullopt;
  const double estimate = log_ratio(running[count]);
  const size_t length = block_length(issues, std::exp(estimate), overlap);

  std::vector<double> draws(resamples);
  for (double& draw : draws) {
    Losses total;
    for (size_t taken = 0; taken < count; taken += length) {
      const size_t first = random.below(count), end = first + std::min(length, count - taken);
      total.forecast += running[end].forecast - running[first].forecast;
      total.reference += running[end].reference - running[first].reference;
    }
    draw = log_ratio(total);
  }
  std::sort(draws.begin(), draws.end());
  const double factor = widening(static_cast<double>(count) / static_cast<double>(length));
  const auto skill = [&](double draw) { return 1 - std::exp(estimate + factor * (draw - estimate)); };
  return SkillInterval{skill(draws[resamples - 1 - resamples / 40]), skill(draws[resamples / 40])};
}

}  // namespace eofcast::verify
