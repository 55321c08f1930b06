#include "learn/seasonal/year_products.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linalg.hpp"
#include "core/vector_math.hpp"
#include "transform/bounds.hpp"

namespace eofcast::seasonal {
namespace {

/// A table of indices varies in many more independent ways than a field, so more of it is noise.
constexpr double table_share = 0.3;

Matrix<double> gram_of_years(View<const float> anomalies) {
  return Matrix<double>::copy_of(linalg::gram(anomalies, true).view());
}

}  // namespace

double independent_series(const Frame& frame) {
  const Matrix<float> gram = linalg::gram(frame.year_anomalies, true);
  // The trace is the number of years, by the scaling.
  const double years = static_cast<double>(gram.rows()), squares = dot(gram.flat(), gram.flat());
  return std::isnormal(squares) ? std::clamp(years * years / squares, 1.0, years) : 1;
}

YearProducts YearProducts::of(const Frame& frame, const Task& task, const std::vector<size_t>& rows) {
  if (rows.empty()) return {};
  YearProducts products{
      .rows = rows, .target = gram_of_years(frame.year_anomalies), .freedom = independent_series(frame)};
  products.is_amount = Bounds::fit(Past(chosen_rows(task.target.series, rows, 0, 0)), frame.climate).is_amount;
  for (size_t i = 0; i < frame.predictors.size(); ++i) {
    const Input& input = task.predictors[i];
    const bool is_table = !input.series.space.is_grid() && input.boxes.empty();
    products.predictors.push_back(gram_of_years(frame.predictors[i].years));
    products.shares.push_back(frame.predictors[i].years.empty() ? 0 : is_table ? table_share : 1);
  }
  const double total = std::accumulate(products.shares.begin(), products.shares.end(), 0.0);
  for (double& share : products.shares) share /= total > 0 ? total : 1;
  return products;
}

Matrix<double> YearProducts::mixed(std::span<const double> weights) const {
  Matrix<double> sum(size(), size());
  for (size_t p = 0; p < weights.size(); ++p)
    for (size_t i = 0; i < sum.flat().size(); ++i) sum.data()[i] += weights[p] * predictors[p].data()[i];
  return sum;
}

std::vector<double> YearProducts::plausibility(std::span<const double> errors, std::span<const double> priors) const {
  constexpr double rounding = 1e-9;
  const double least = std::max(std::ranges::min(errors), rounding), cases = size() * freedom;
  std::vector<double> weights(errors.size());
  for (size_t i = 0; i < errors.size(); ++i)
    weights[i] = priors[i] * std::pow(std::max(errors[i], rounding) / least, -cases / 2);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

}  // namespace eofcast::seasonal
