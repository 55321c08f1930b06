#include "learn/seasonal/year_model.hpp"

#include <algorithm>

#include "core/vector_math.hpp"

namespace eofcast::seasonal {

Matrix<float> YearModel::forecast(const Frame& frame, const History& history) const {
  const std::vector<double> scaled = predict(frame, history);
  Matrix<float> anomalies(1, frame.places());
  for (size_t place = 0; place < scaled.size(); ++place)
    anomalies(0, place) = static_cast<float>(scaled[place] / frame.gain[place]);
  return anomalies;
}

Matrix<double> products_with_years(const Frame& frame, const History& history) {
  Matrix<double> products(frame.predictors.size(), frame.years.size());
  for (size_t p = 0; p < products.rows(); ++p)
    for (size_t year = 0; year < frame.predictors[p].years.rows(); ++year)
      products(p, year) = dot(history.predictor_fields[p], frame.predictors[p].years.row(year));
  return products;
}

std::vector<double> mixed_products(const Matrix<double>& products, std::span<const double> shares) {
  require_intact(shares.size() == products.rows());
  std::vector<double> sum(products.columns());
  for (size_t p = 0; p < shares.size(); ++p)
    for (size_t year = 0; year < sum.size(); ++year) sum[year] += shares[p] * products(p, year);
  return sum;
}

std::vector<double> weighted_years(const Frame& frame, std::span<const double> weights) {
  // Gaps count as normal years, which damps a place's signal. Undoing that fully would magnify short records' noise.
  constexpr float least_coverage = 0.5;
  std::vector<double> sum(frame.places());
  for (size_t year = 0; year < frame.years.size(); ++year) {
    const auto row = frame.year_anomalies.row(year);
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += weights[year] * row[i];
  }
  for (size_t i = 0; i < sum.size(); ++i) sum[i] /= std::max(frame.climate.climatology.coverage()[i], least_coverage);
  return sum;
}

}  // namespace eofcast::seasonal
