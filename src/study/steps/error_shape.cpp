#include "study/steps/error_shape.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>
#include <numeric>

#include "transform/percentiles.hpp"

namespace eofcast {

ErrorShape::ErrorShape(std::vector<float> quantiles) : quantiles_(std::move(quantiles)), cumulative_(2001) {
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

ErrorShape ErrorShape::fit(std::vector<float> errors, double independent_cases) {
  constexpr size_t intervals = 400;
  constexpr double even_cases = 50;
  if (errors.size() < 2) errors = {-1, 1};
  std::ranges::sort(errors);
  const auto count = static_cast<double>(errors.size());
  const double mean = std::accumulate(errors.begin(), errors.end(), 0.0) / count;
  const double square = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0) / count;
  // A bias seen so far may have any sign in future, so it widens the distribution and does not shift it.
  const double variance = square - mean * mean, stretch = variance > 0 ? std::sqrt(square / variance) : 0;
  const double own = variance > 0 ? independent_cases / (independent_cases + even_cases) : 0;

  std::vector<float> quantiles(intervals + 1);
  for (size_t i = 0; i <= intervals; ++i) {
    const double level = std::clamp(static_cast<double>(i) / intervals, 0.0005, 0.9995);
    const double normal = std::sqrt(square) * std::numbers::sqrt2 * boost::math::erf_inv(2 * level - 1);
    quantiles[i] = static_cast<float>(own * stretch * (quantile_of_sorted(errors, level) - mean) + (1 - own) * normal);
  }
  return ErrorShape(std::move(quantiles));
}

float ErrorShape::quantile(double level) const { return static_cast<float>(quantile_of_sorted(quantiles_, level)); }

Archive ErrorShape::save() const {
  Archive archive;
  archive.put("quantiles", quantiles_);
  return archive;
}

ErrorShape ErrorShape::load(const Archive& archive) { return ErrorShape(archive.get<std::vector<float>>("quantiles")); }

}  // namespace eofcast
