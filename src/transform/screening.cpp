#include "transform/screening.hpp"
#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace eofcast {
namespace {

double critical_correlation(const RegionOptions& options) {
  const double freedom = static_cast<double>(options.years) - 2,
               t = student_quantile(freedom, 1 - options.significance / 2);
  return t / std::sqrt(freedom + t * t);
}

}  // namespace

std::vector<double> correlation_map(View<const float> anomalies, std::span<const double> target) {
  const double mean = std::accumulate(target.begin(), target.end(), 0.0) / target.size();
  std::vector<double> products(anomalies.columns()), squares(anomalies.columns());
  double target_squares = 0;
  for (size_t year = 0; year < anomalies.rows(); ++year) {
    const float* row = anomalies.row(year).data();
    const double departure = target[year] - mean;
    target_squares += departure * departure;
    for (size_t c = 0; c < products.size(); ++c) {
      products[c] += departure * row[c];
      squares[c] += static_cast<double>(row[c]) * row[c];
    }
  }
  for (size_t c = 0; c < products.size(); ++c) {
    const double norm = std::sqrt(squares[c] * target_squares);
    products[c] = norm > 0 ? products[c] / norm : 0;
  }
  return products;
}

std::vector<std::vector<size_t>> significant_regions(std::span<const double> correlation, const Space& space,
                                                     const RegionOptions& options) {
  if (options.years < 3) return {};
  const double critical = critical_correlation(options);
  // The sign of each significant location that no region has taken yet.
  std::vector<int> open(correlation.size());
  std::ranges::transform(correlation, open.begin(), [&](double r) { return (r > critical) - (r < -critical); });
  const Neighbours neighbours(space);
  std::vector<std::vector<size_t>> regions;
  for (size_t start = 0; start < open.size(); ++start) {
    const int sign = std::exchange(open[start], 0);
    if (sign == 0) continue;
    std::vector<size_t> region = {start};
    for (size_t visited = 0; visited < region.size(); ++visited) {
      for (const auto& [rows, columns] : {std::pair(0, 1), std::pair(0, -1), std::pair(1, 0), std::pair(-1, 0)}) {
        const size_t next = neighbours.at(region[visited], rows, columns);
        if (next == Neighbours::none || open[next] != sign) continue;
        open[next] = 0;
        region.push_back(next);
      }
    }
    std::ranges::sort(region);
    if (region.size() >= options.least_cells) regions.push_back(std::move(region));
  }
  return regions;
}

}  // namespace eofcast
