#include "study/error_shape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/statistics.hpp"
#include "transform/percentiles.hpp"

namespace eofcast {

ErrorShape::ErrorShape(std::vector<float> quantiles) : quantiles_(std::move(quantiles)) {
  // Steps of a hundredth.
  if (!quantiles_.empty()) cumulative_.resize(2001);
  for (size_t i = 0; i < cumulative_.size(); ++i) {
    const float error = reach * (2 * static_cast<float>(i) / static_cast<float>(cumulative_.size() - 1) - 1);
    const auto above = std::ranges::upper_bound(quantiles_, error);
    if (above == quantiles_.begin() || above == quantiles_.end()) {
      cumulative_[i] = above == quantiles_.begin() ? 0 : 1;
      continue;
    }
    const float position = static_cast<float>(above - quantiles_.begin()) - (*above - error) / (*above - above[-1]);
    cumulative_[i] = position / static_cast<float>(quantiles_.size() - 1);
  }
}

ErrorShape ErrorShape::fit(std::vector<float> errors, double own) {
  constexpr size_t intervals = 400;
  constexpr double outermost = 0.0005;
  const auto count = static_cast<double>(errors.size());
  const double mean = std::accumulate(errors.begin(), errors.end(), 0.0) / count;
  const double variance = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0) / count - mean * mean;
  if (!(variance > 1e-6 * mean * mean)) return {};
  std::ranges::sort(errors);
  std::vector<float> quantiles(intervals + 1);
  for (size_t i = 0; i <= intervals; ++i) {
    const double level = std::clamp(static_cast<double>(i) / intervals, outermost, 1 - outermost);
    // A bias seen so far may have any sign in future, so it counts toward the size and does not shift the shape.
    quantiles[i] = static_cast<float>(own * (quantile_of_sorted(errors, level) - mean) / std::sqrt(variance) +
                                      (1 - own) * normal_quantile(level));
  }
  return ErrorShape(std::move(quantiles));
}

float ErrorShape::quantile(double level) const {
  return static_cast<float>(quantiles_.empty() ? normal_quantile(level) : quantile_of_sorted(quantiles_, level));
}

Archive ErrorShape::save() const {
  Archive archive;
  archive.put("quantiles", quantiles_);
  return archive;
}

ErrorShape ErrorShape::load(const Archive& archive) { return ErrorShape(archive.get<std::vector<float>>("quantiles")); }

}  // namespace eofcast
