#include "verify/correlations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eofcast::verify {
namespace {

/// Two years always lie on a line.
constexpr size_t least_pairs = 3;

/// Tied values share the mean of their ranks.
std::vector<double> mean_ranks(std::vector<double> values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  for (double& value : values) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    value = static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) / 2;
  }
  return values;
}

float pearson_of(const std::vector<double>& x, const std::vector<double>& y) {
  const auto varies = [](const std::vector<double>& values) {
    return std::ranges::min(values) < std::ranges::max(values);
  };
  if (x.size() < least_pairs || !varies(x) || !varies(y)) return missing_value;
  const auto count = static_cast<double>(x.size());
  const double mean_x = std::reduce(x.begin(), x.end()) / count, mean_y = std::reduce(y.begin(), y.end()) / count;
  double both = 0, of_x = 0, of_y = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    both += (x[i] - mean_x) * (y[i] - mean_y);
    of_x += (x[i] - mean_x) * (x[i] - mean_x);
    of_y += (y[i] - mean_y) * (y[i] - mean_y);
  }
  return static_cast<float>(both / std::sqrt(of_x * of_y));
}

/// `pair_at(year)` gives a forecast and its observation.
template <class PairAt>
float correlate(size_t years, bool by_rank, const PairAt& pair_at) {
  std::vector<double> x, y;
  for (size_t year = 0; year < years; ++year) {
    const auto [forecast, observed] = pair_at(year);
    if (std::isnan(forecast + observed)) continue;
    x.push_back(forecast);
    y.push_back(observed);
  }
  return by_rank ? pearson_of(mean_ranks(x), mean_ranks(y)) : pearson_of(x, y);
}

}  // namespace

void YearCorrelations::add(const Outcome& issue, const Thinned& mapped) {
  std::vector<float>&forecast = forecasts_.emplace_back(), &observed = observations_.emplace_back();
  for (const size_t location : mapped.locations) {
    forecast.push_back(issue.forecast.field.mean(0, location));
    observed.push_back(issue.observed(0, location));
  }
}

void YearCorrelations::report(size_t boxes, Verification& verification) const {
  const Space& space = verification.map_space;
  Region everywhere{"all", std::vector<size_t>(space.size())};
  std::iota(everywhere.locations.begin(), everywhere.locations.end(), 0);
  for (const bool by_rank : {false, true}) {
    ScoreMap map{by_rank ? "spearman" : "pearson", {1, space.size()}};
    const auto add_score = [&](const std::string& region, float value) {
      for (const int lead : {0, 1})
        if (!std::isnan(value)) verification.scores.push_back({verification.model, region, lead, map.metric, value});
    };
    for (size_t i = 0; i < space.size(); ++i)
      map.values(0, i) = correlate(forecasts_.size(), by_rank,
                                   [&](size_t year) { return std::pair(forecasts_[year][i], observations_[year][i]); });
    add_score(everywhere.name, region_mean(map.values.row(0), space, everywhere));
    for (const Track& track : std::span(verification.tracks).first(boxes))
      add_score(track.name, correlate(track.observed.rows(), by_rank, [&](size_t year) {
                  return std::pair(track.forecast.mean(year, 0), track.observed(year, 0));
                }));
    if (has_value(map.values.flat())) verification.maps.push_back(std::move(map));
  }
}

}  // namespace eofcast::verify
