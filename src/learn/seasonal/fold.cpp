#include "learn/seasonal/fold.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/linalg.hpp"

namespace eofcast::seasonal {
namespace {

constexpr size_t least_target_years = 4;
constexpr double least_predictor_coverage = 0.8;
/// A table of indices varies in many more independent ways than a field, so more of it is noise.
constexpr double table_share = 0.3;
/// In standard deviations. Indices that are nearly always zero would otherwise throw a forecast far off.
constexpr double largest_index = 5;

using Rows = std::vector<std::span<const float>>;

struct Moments {
  std::vector<double> count, mean, variance;
};

Moments moments_of(const Rows& rows, size_t columns) {
  Moments moments{std::vector<double>(columns), std::vector<double>(columns), std::vector<double>(columns)};
  for (const auto row : rows) {
    for (size_t c = 0; c < columns; ++c) {
      moments.count[c] += std::isnan(row[c]) ? 0.0F : 1.0F;
      moments.mean[c] += std::isnan(row[c]) ? 0.0F : row[c];
    }
  }
  for (size_t c = 0; c < columns; ++c) moments.mean[c] /= std::max(moments.count[c], 1.0);
  for (const auto row : rows) {
    for (size_t c = 0; c < columns; ++c) {
      const double anomaly = row[c] - moments.mean[c];
      moments.variance[c] += std::isnan(anomaly) ? 0 : anomaly * anomaly / rows.size();
    }
  }
  return moments;
}

/// `scale_of` gives a location's scale before the common factor, or 0 to leave the location out.
Anomalies anomalies_of(const Rows& rows, const Moments& moments, const std::function<double(size_t)>& scale_of) {
  Anomalies result;
  double total = 0;
  for (size_t c = 0; c < moments.mean.size(); ++c) {
    const double scale = scale_of(c);
    if (!(scale > 0)) continue;
    result.locations.push_back(c);
    result.mean.push_back(moments.mean[c]);
    result.scale.push_back(scale);
    total += scale * scale * moments.variance[c];
  }
  for (double& scale : result.scale) scale /= total > 0 ? std::sqrt(total) : 1;
  result.values = Matrix<float>(rows.size(), result.locations.size());
  for (size_t r = 0; r < rows.size(); ++r) std::ranges::copy(result.apply(rows[r]), result.values.row(r).begin());
  return result;
}

/// Above 0 even at a pole, so that every location can be scaled back.
double root_of_area(const Space& space, size_t location) { return std::sqrt(std::max(space.weight[location], 1e-12)); }

Anomalies predictor_anomalies(const Rows& rows, const Space& space) {
  const Moments moments = moments_of(rows, space.size());
  Anomalies result = anomalies_of(rows, moments, [&](size_t c) {
    const double spread = std::sqrt(moments.variance[c]);
    if (moments.count[c] < least_predictor_coverage * rows.size() || spread <= 1e-7 * std::abs(moments.mean[c]))
      return 0.0;
    return space.is_grid() ? root_of_area(space, c) : 1 / spread;
  });
  if (!space.is_grid() && !result.locations.empty()) result.limit = largest_index / std::sqrt(result.locations.size());
  return result;
}

Matrix<double> gram_of_years(const Anomalies& anomalies) {
  return Matrix<double>::copy_of(linalg::gram(anomalies.values, true).view());
}

}  // namespace

std::vector<float> Anomalies::apply(std::span<const float> row) const {
  std::vector<float> result(locations.size());
  for (size_t i = 0; !row.empty() && i < locations.size(); ++i) {
    const float value = row[locations[i]];
    result[i] = std::isnan(value) ? 0 : static_cast<float>((value - mean[i]) * scale[i]);
    if (limit > 0) result[i] = static_cast<float>(std::clamp<double>(result[i], -limit, limit));
  }
  return result;
}

Archive Anomalies::save() const {
  Archive archive;
  archive.put_counts("locations", locations);
  archive.put("mean", mean);
  archive.put("scale", scale);
  archive.put("values", values);
  archive.put("limit", limit);
  return archive;
}

Anomalies Anomalies::load(const Archive& archive) {
  Anomalies result{archive.counts("locations"), archive.get<std::vector<double>>("mean"),
                   archive.get<std::vector<double>>("scale"), archive.get<Matrix<float>>("values"),
                   archive.get<double>("limit")};
  const size_t size = result.locations.size();
  require_intact(result.mean.size() == size && result.scale.size() == size && result.values.columns() == size);
  return result;
}

Fold Fold::fit(const Layout& layout, std::span<const Example> examples) {
  Fold fold;
  Rows rows;
  for (const Example& example : examples) {
    fold.years.push_back(example.outlook.year);
    rows.push_back(example.target);
  }
  const Space& space = layout.target.space;
  const Moments moments = moments_of(rows, space.size());
  fold.target = anomalies_of(
      rows, moments, [&](size_t c) { return moments.count[c] < least_target_years ? 0 : root_of_area(space, c); });
  for (const size_t location : fold.target.locations) fold.coverage.push_back(moments.count[location] / rows.size());
  for (size_t p = 0; p < layout.predictors.size(); ++p) {
    std::ranges::transform(examples, rows.begin(), [&](const Example& each) { return each.outlook.predictors[p]; });
    fold.predictors.push_back(predictor_anomalies(rows, layout.predictors[p].space));
  }
  return fold;
}

Query Fold::query(const Outlook& outlook) const {
  Query query{.year = static_cast<double>(outlook.year), .previous = target.apply(outlook.previous)};
  for (size_t p = 0; p < predictors.size(); ++p) {
    const auto& row = query.predictors.emplace_back(predictors[p].apply(outlook.predictors[p]));
    auto& products = query.products.emplace_back(size());
    if (row.empty()) continue;
    const auto column = linalg::multiply(predictors[p].values, View<const float>(row.data(), row.size(), 1));
    std::ranges::copy(column.flat(), products.begin());
  }
  return query;
}

std::vector<double> Fold::weighted_years(std::span<const double> weights) const {
  std::vector<double> sum(coverage.size());
  for (size_t year = 0; year < size(); ++year) {
    const auto row = target.values.row(year);
    for (size_t c = 0; c < sum.size(); ++c) sum[c] += weights[year] * row[c];
  }
  // Gaps count as normal years, which damps a location's signal. Undoing that fully would magnify short records' noise.
  for (size_t c = 0; c < sum.size(); ++c) sum[c] /= std::max(coverage[c], 0.5);
  return sum;
}

std::vector<float> Fold::physical(std::span<const double> anomalies, size_t locations) const {
  std::vector<float> values(locations, missing_value);
  for (size_t i = 0; i < anomalies.size(); ++i)
    values[target.locations[i]] = static_cast<float>(target.mean[i] + anomalies[i] / target.scale[i]);
  return values;
}

Archive Fold::save() const {
  Archive archive;
  archive.put("years", years);
  archive.put("coverage", coverage);
  archive.put_child("target", target.save());
  archive.put_child("predictors", save_each(predictors, &Anomalies::save));
  return archive;
}

Fold Fold::load(const Archive& archive) {
  Fold fold{archive.get<std::vector<double>>("years"), Anomalies::load(archive.child("target")),
            load_each(archive.child("predictors"), Anomalies::load), archive.get<std::vector<double>>("coverage")};
  require_intact(fold.target.values.rows() == fold.size() && fold.coverage.size() == fold.target.locations.size());
  for (const Anomalies& predictor : fold.predictors)
    require_intact(predictor.locations.empty() || predictor.values.rows() == fold.size());
  return fold;
}

Training::Training(const Layout& sources, std::span<const Example> years)
    : layout(sources), examples(years), fold(Fold::fit(sources, years)), target_gram(gram_of_years(fold.target)) {
  for (const Anomalies& predictor : fold.predictors) predictor_grams.push_back(gram_of_years(predictor));
  // The trace is the number of years, by the scaling.
  const double squares =
      std::inner_product(target_gram.flat().begin(), target_gram.flat().end(), target_gram.data(), 0.0);
  if (squares > 0) target_freedom = std::max(1.0, fold.size() * fold.size() / squares);
}

std::vector<double> Training::shares() const {
  std::vector<double> result;
  for (size_t p = 0; p < fold.predictors.size(); ++p) {
    const Source& source = layout.predictors[p];
    result.push_back(fold.predictors[p].locations.empty()     ? 0
                     : source.space.is_grid() || source.fixed ? 1
                                                              : table_share);
  }
  const double total = std::accumulate(result.begin(), result.end(), 0.0);
  for (double& share : result) share /= total > 0 ? total : 1;
  return result;
}

Matrix<double> Training::gram(std::span<const double> shares) const {
  Matrix<double> sum(fold.size(), fold.size());
  for (size_t p = 0; p < shares.size(); ++p)
    for (size_t i = 0; i < sum.flat().size(); ++i) sum.data()[i] += shares[p] * predictor_grams[p].data()[i];
  return sum;
}

std::vector<double> Training::plausibility(std::span<const double> errors, std::span<const double> priors) const {
  constexpr double rounding = 1e-9;
  const double least = std::max(std::ranges::min(errors), rounding), cases = fold.size() * target_freedom;
  std::vector<double> weights(errors.size());
  for (size_t i = 0; i < errors.size(); ++i)
    weights[i] = priors[i] * std::pow(std::max(errors[i], rounding) / least, -cases / 2);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

std::vector<double> products_of(const Query& query, std::span<const double> shares, size_t years) {
  require_intact(shares.size() == query.products.size());
  std::vector<double> sum(years);
  for (size_t p = 0; p < shares.size(); ++p)
    for (size_t year = 0; year < years; ++year) sum[year] += shares[p] * query.products[p][year];
  return sum;
}

}  // namespace eofcast::seasonal
