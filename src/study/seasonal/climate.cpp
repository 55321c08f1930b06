#include "study/seasonal/climate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

namespace eofcast::seasonal {
namespace {

constexpr size_t least_errors = 4;
/// A place is dry below this share of the whole target's mean, or below this many millimetres a day.
constexpr double dry_share = 0.05, dry_rate = 0.1;

bool is_temperature(const Variable& variable) {
  const std::string name = lower_case(variable.name + " " + variable.long_name);
  return is_sea_surface_temperature(variable) || name.find("temp") != std::string::npos;
}

}  // namespace

Climate::Climate(std::span<const float> observed, std::span<const float> held_out, bool rainfall)
    : rainfall_(rainfall), errors_(observed.size()) {
  std::ranges::copy_if(observed, std::back_inserter(sorted_), [](float value) { return !std::isnan(value); });
  if (sorted_.empty()) return;
  mean_ = std::accumulate(sorted_.begin(), sorted_.end(), 0.0) / sorted_.size();
  std::ranges::sort(sorted_);
  none_ = static_cast<double>(std::ranges::upper_bound(sorted_, 0.0F) - sorted_.begin()) / sorted_.size();
  double squares = 0;
  size_t count = 0;
  for (size_t year = 0; year < observed.size(); ++year) {
    if (std::isnan(observed[year] - held_out[year])) continue;
    errors_[year] = static_cast<float>((observed[year] - held_out[year]) / std::sqrt(inflation(held_out[year])));
    squares += static_cast<double>(errors_[year]) * errors_[year];
    ++count;
  }
  known_ = count >= least_errors;
  if (!known_ || squares == 0) return;
  for (float& error : errors_) error = static_cast<float>(error / std::sqrt(squares));
  // The variance is itself an estimate. This factor widens the 80% interval as Student's t would.
  variance_ = squares / count * std::pow(1 + 0.66 / count, 2);
}

double Climate::inflation(double forecast) const {
  return rainfall_ && mean_ > 0 ? std::clamp(forecast / mean_, 0.25, 4.0) : 1;
}

double Climate::percentile(double level) const {
  const double place = level * (sorted_.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(double{sorted_[below]}, double{sorted_[std::min(below + 1, sorted_.size() - 1)]}, place - below);
}

Law Climate::law(double forecast) const {
  if (!rainfall_) return Law::normal(forecast, variance_);
  // If rain comes in independent events, the chance of none falls exponentially with the mean.
  return Law::rainfall(forecast, variance_ * inflation(forecast), std::pow(none_, inflation(forecast)));
}

double Climate::combined_error(std::span<const double> draws) const {
  return std::inner_product(draws.begin(), draws.end(), errors_.begin(), 0.0);
}

bool is_like_rainfall(const Variable& variable, View<const float> observed, const SeasonalSettings& settings) {
  if (settings.distribution == "normal") return false;
  double least = 0, most = 0;
  size_t varied = 0, steady = 0;
  for (size_t place = 0; place < observed.columns(); ++place) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (size_t year = 0; year < observed.rows(); ++year) {
      low = std::fmin(low, observed(year, place));
      high = std::fmax(high, observed(year, place));
    }
    if (low < high) ++(low < high / 2 ? varied : steady);
    least = std::min(least, low);
    most = std::max(most, high);
  }
  // Packing and regridding leave traces below zero.
  const bool negative = least < -1e-3 * most;
  if (settings.distribution == "gamma" && negative) {
    throw DataError(
        "seasonal.distribution = \"gamma\" expects a target that is never negative, found {}; use \"normal\"", least);
  }
  if (negative) return false;
  if (settings.distribution == "gamma" || is_rainfall(variable)) return true;
  // A table's names often say nothing. An amount that varies by half of itself is skewed, whatever it is.
  return (variable.units.empty() || variable.units == "mm") && !is_temperature(variable) && varied > steady;
}

std::vector<bool> dry_places(const std::vector<Climate>& climates, const Source& target,
                             std::optional<double> threshold) {
  double sum = 0, area = 0;
  for (size_t place = 0; place < climates.size(); ++place) {
    if (!climates[place].known()) continue;
    sum += target.space.weight[place] * climates[place].mean();
    area += target.space.weight[place];
  }
  const double usual =
      std::max(area > 0 ? dry_share * sum / area : 0, target.variable.units == "mm/day" ? dry_rate : 0);
  std::vector<bool> dry;
  dry.reserve(climates.size());
  for (const Climate& climate : climates)
    dry.push_back(climate.known() && (climate.mean() < threshold.value_or(usual) || climate.percentile(1.0 / 3) <= 0));
  return dry;
}

}  // namespace eofcast::seasonal
