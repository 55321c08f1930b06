#include "verify/bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/random.hpp"
#include "core/statistics.hpp"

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

Losses between(const std::vector<Losses>& running, size_t first, size_t end) {
  return {running[end].forecast - running[first].forecast, running[end].reference - running[first].reference};
}

/// The log ratio in resamples of whole blocks. The stream is fixed, so the same hindcasts always get the same interval.
std::vector<double> resampled(const std::vector<Losses>& running, size_t length) {
  const size_t count = running.size() / 2;
  const double estimate = log_ratio(running[count]);
  Random random(0);
  std::vector<double> ratios(500);
  for (double& ratio : ratios) {
    Losses total;
    for (size_t drawn = 0; drawn < count; drawn += length) {
      const size_t first = random.below(count);
      const Losses block = between(running, first, first + std::min(length, count - drawn));
      total = {total.forecast + block.forecast, total.reference + block.reference};
    }
    // A resample may miss every error of one side, and must not then swamp the rest.
    ratio = std::clamp(log_ratio(total), estimate - 10, estimate + 10);
  }
  return ratios;
}

std::vector<double> without_each_block(const std::vector<Losses>& running, size_t length) {
  std::vector<double> ratios(running.size() / 2);
  for (size_t first = 0; first < ratios.size(); ++first)
    ratios[first] = log_ratio(between(running, first + length, first + ratios.size()));
  return ratios;
}

double variance_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double variance = 0;
  for (const double value : values) variance += (value - mean) * (value - mean) / count;
  return variance;
}

}  // namespace

// The resamples give a standard error. Their percentiles would not do: those that miss the one great El Niño of a
// short record make a long tail.
std::optional<SkillInterval> skill_interval(std::span<const Losses> issues, size_t overlap) {
  const size_t count = issues.size();
  if (count < std::max(fewest_issues, fewest_blocks * overlap)) return std::nullopt;
  const std::vector<Losses> running = running_totals(issues);
  if (!(running[count].reference > 0)) return std::nullopt;
  const double estimate = log_ratio(running[count]);
  const size_t length = block_length(issues, std::exp(estimate), overlap);

  const double blocks = static_cast<double>(count) / static_cast<double>(length);
  // The bootstrap is too sure where one block holds much of the error, and the jackknife is not.
  const double variance = std::max(variance_of(resampled(running, length)) * blocks / (blocks - 1),
                                   variance_of(without_each_block(running, length)) * (blocks - 1));
  const double margin = student_quantile(blocks - 1, 0.975) * std::sqrt(variance);
  return SkillInterval{1 - std::exp(estimate + margin), 1 - std::exp(estimate - margin)};
}

}  // namespace eofcast::verify
