#include "verify/distribution.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace eofcast::verify {
namespace {

constexpr double root_two = std::numbers::sqrt2;
constexpr double peak_density = std::numbers::inv_sqrtpi / root_two;
constexpr float ninetieth_percentile = 1.2815516f;

double normal_cdf(double z) { return 0.5 * std::erfc(-z / root_two); }

/// The CRPS of the standard normal distribution, less the distance z that it approaches far out.
double normal_crps_excess(double z) {
  return 2 * z * (normal_cdf(z) - 1) + 2 * peak_density * std::exp(-z * z / 2) - std::numbers::inv_sqrtpi;
}

/// A function of z >= 0 that levels off, right to 1e-5. Calling erfc and exp would double the cost of scoring.
class Tabulated {
 public:
  explicit Tabulated(double (*function)(double)) noexcept {
    for (size_t i = 0; i < values_.size(); ++i)
      values_[i] = static_cast<float>(function(static_cast<double>(i) / fineness));
  }

  float operator()(float z) const {
    const float at = std::min(static_cast<float>(reach), z) * fineness;
    const int knot = static_cast<int>(at);
    return values_[knot] + (at - static_cast<float>(knot)) * (values_[knot + 1] - values_[knot]);
  }

 private:
  static constexpr int reach = 6, fineness = 128;
  std::array<float, reach * fineness + 2> values_{};
};

const Tabulated cdf(normal_cdf), crps_excess(normal_crps_excess);

size_t count_below(std::span<const float> sorted, float x) {
  return std::lower_bound(sorted.begin(), sorted.end(), x) - sorted.begin();
}

size_t count_up_to(std::span<const float> sorted, float x) {
  return std::upper_bound(sorted.begin(), sorted.end(), x) - sorted.begin();
}

float ratio(size_t part, size_t whole) { return static_cast<float>(part) / static_cast<float>(whole); }

}  // namespace

SplitNormal::SplitNormal(float mean, float lower, float upper) {
  const float middle = (lower + upper) / 2;
  const float total = std::max((upper - lower) / ninetieth_percentile, 1e-30f);
  // Beyond this skew one half would vanish. The interval is then kept, and the mean is not.
  const float most = 0.95f * total;
  constexpr float shift_per_skew = ninetieth_percentile / 2 - static_cast<float>(peak_density);
  const float skew = std::clamp((middle - mean) / shift_per_skew, -most, most);
  scales_ = {(total - skew) / 2, (total + skew) / 2};
  median_ = middle - ninetieth_percentile * skew / 2;
}

float SplitNormal::below(float x) const {
  const float half = cdf(std::abs(x - median_) / scales_[x >= median_]) - 0.5f;
  return 0.5f + std::copysign(half, x - median_);
}

float SplitNormal::crps(float observed) const {
  // The integral of the squared normal CDF up to zero.
  constexpr auto half_area = static_cast<float>(peak_density - std::numbers::inv_sqrtpi / 2);
  const float distance = std::abs(observed - median_);
  const float near = scales_[observed >= median_];
  return distance + near * crps_excess(distance / near) + (scales_[0] + scales_[1] - 2 * near) * half_area;
}

Position SplitNormal::position(float observed) const {
  const float chance = below(observed);
  return {chance, chance};
}

float Members::below(float x) const { return ratio(count_below(values, x), values.size()); }

float Members::above(float x) const { return ratio(values.size() - count_up_to(values, x), values.size()); }

float Members::crps(float observed) const {
  const auto count = static_cast<double>(values.size());
  double distance = 0, spread = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const double error = values[i] - observed;
    distance += std::abs(error);
    spread += (2 * static_cast<double>(i) + 1 - count) * error;
  }
  return static_cast<float>((distance - spread / count) / count);
}

Position Members::position(float observed) const {
  const size_t ranks = values.size() + 1;
  return {ratio(count_below(values, observed), ranks), ratio(count_up_to(values, observed) + 1, ranks)};
}

float Quantiles::below(float x) const {
  const size_t next = count_below(values, x);
  if (next == 0) return levels.front() / 2;
  if (next == values.size()) return (1 + levels.back()) / 2;
  return std::lerp(levels[next - 1], levels[next], (x - values[next - 1]) / (values[next] - values[next - 1]));
}

float Quantiles::crps(float observed) const {
  // Twice the pinball loss, integrated over the levels by the trapezoid rule. The loss is zero at levels 0 and 1.
  float sum = 0;
  for (size_t i = 0; i < levels.size(); ++i) {
    const float reach = (i + 1 < levels.size() ? levels[i + 1] : 1) - (i > 0 ? levels[i - 1] : 0);
    const float miss = observed - values[i];
    sum += reach * miss * (miss < 0 ? levels[i] - 1 : levels[i]);
  }
  return sum;
}

Position Quantiles::position(float observed) const {
  const size_t first = count_below(values, observed), end = count_up_to(values, observed);
  if (end == 0) return {0, levels.front()};
  if (first == values.size()) return {levels.back(), 1};
  if (first < end) return {first == 0 ? 0 : levels[first], end == values.size() ? 1 : levels[end - 1]};
  const float chance = below(observed);
  return {chance, chance};
}

}  // namespace eofcast::verify
