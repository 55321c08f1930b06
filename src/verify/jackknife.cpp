#include "verify/jackknife.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <vector>

namespace eofcast::verify {
namespace {

constexpr size_t fewest_issues = 8, fewest_blocks = 3;

/// Twice the reach of the overlap, so that most pairs of issues that share an error stay together, and longer if the
/// lag-one correlation calls for it.
size_t block_length(std::span<const Losses> issues, double ratio, size_t overlap) {
  double variance = 0, covariance = 0, previous = 0;
  for (const Losses& issue : issues) {
    const double excess = issue.forecast - ratio * issue.reference;
    variance += excess * excess;
    covariance += excess * previous;
    previous = excess;
  }
  const auto count = static_cast<double>(issues.size());
  const double memory = variance > 0 ? std::min(covariance / variance, 0.99) : 0;
  // Blocks for a correlation that chance explains would only cost degrees of freedom.
  const double reach = memory > 1.645 / std::sqrt(count) ? 2 * memory / (1 - memory * memory) : 0;
  const auto best = static_cast<size_t>(std::ceil(std::cbrt(1.5 * count * reach * reach)));
  // That length is best for the variance of a first-order autoregression. An interval needs longer to be as sure as it
  // says.
  const size_t least = 2 * overlap - 1;
  return std::min(least + 2 * (std::max(best, least) - least), issues.size() / fewest_blocks);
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

// A percentile bootstrap would not do: resamples that miss the one great El Niño of a short record make a long tail.
std::optional<SkillInterval> skill_interval(std::span<const Losses> issues, size_t overlap) {
  const size_t count = issues.size();
  if (count < std::max(fewest_issues, fewest_blocks * overlap)) return std::nullopt;
  const std::vector<Losses> running = running_totals(issues);
  if (!(running[count].reference > 0)) return std::nullopt;
  const double estimate = log_ratio(running[count]);
  const size_t length = block_length(issues, std::exp(estimate), overlap);

  std::vector<double> without(count);
  for (size_t first = 0; first < count; ++first) {
    const Losses &from = running[first + length], &to = running[first + count];
    without[first] = log_ratio({to.forecast - from.forecast, to.reference - from.reference});
  }
  const double mean = std::reduce(without.begin(), without.end()) / static_cast<double>(count);
  double variance = 0;
  for (const double value : without) variance += (value - mean) * (value - mean) / static_cast<double>(count);
  const double freedom = static_cast<double>(count) / static_cast<double>(length) - 1;
  const double margin = quantile(boost::math::students_t(freedom), 0.975) * std::sqrt(freedom * variance);
  return SkillInterval{1 - std::exp(estimate + margin), 1 - std::exp(estimate - margin)};
}

}  // namespace eofcast::verify
