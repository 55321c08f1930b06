#include "transform/screening.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numeric>

namespace eofcast {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// With no true correlation, its square follows a beta distribution.
double critical_correlation(const RegionOptions& options) {
  return std::sqrt(boost::math::ibetac_inv(0.5, (options.years - 2.0) / 2, options.significance, InDouble()));
}

}  // namespace

double f_test_probability(double statistic, double freedom) {
  if (!(statistic > 0)) return 1;
  return boost::math::ibeta(freedom / 2, 0.5, freedom / (freedom + statistic), InDouble());
}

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
