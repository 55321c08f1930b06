#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/archive.hpp"
#include "core/matrix.hpp"
#include "data/series.hpp"
#include "learn/seasonal/storage.hpp"

namespace eofcast::seasonal {

/// The target or a predictor, without its values.
struct Source {
  std::string label;
  Variable variable;
  Space space;
  /// The user chose these locations, so screening keeps them all.
  bool fixed = false;
};

struct Layout {
  Source target;
  std::vector<Source> predictors;
};

/// All that is known when a year's forecast is issued.
struct Outlook {
  /// In which the target season ends.
  int year = 0;
  std::vector<std::span<const float>> predictors;
  /// The target a year earlier, or empty.
  std::span<const float> previous;
};

/// A year to train on.
struct Example {
  Outlook outlook;
  std::span<const float> target;
};

/// The locations of a source that have enough values in the training years, as anomalies from their mean. A missing
/// value has an anomaly of 0.
struct Anomalies {
  std::vector<size_t> locations;
  std::vector<double> mean;
  /// What each anomaly is multiplied by: the root of its area, or for a table's column the inverse of its spread,
  /// and then a factor that gives the rows a mean square length of 1.
  std::vector<double> scale;
  /// Year x kept location, scaled.
  Matrix<float> values;
  /// If above 0, `apply` keeps scaled anomalies within this of 0.
  double limit = 0;

  std::vector<float> apply(std::span<const float> row) const;
  Archive save() const;
  static Anomalies load(const Archive& archive);
};

/// An outlook in the terms of a fold.
struct Query {
  double year = 0;
  /// For each predictor: its scaled anomalies, and their products with those of each training year.
  std::vector<std::vector<float>> predictors;
  std::vector<std::vector<double>> products;
  /// The target's scaled anomalies a year earlier.
  std::vector<float> previous;
};

/// Some training years, and every transform fitted to them alone. With far fewer years than locations, models work
/// on products between years, and forecast a weighted sum of the training years' anomalies.
struct Fold {
  std::vector<double> years;
  Anomalies target;
  std::vector<Anomalies> predictors;
  /// The share of the years in which each kept location of the target was observed.
  std::vector<double> coverage;

  static Fold fit(const Layout& layout, std::span<const Example> examples);
  size_t size() const { return years.size(); }
  Query query(const Outlook& outlook) const;
  /// The sum of the target's training anomalies under a weight for each year.
  std::vector<double> weighted_years(std::span<const double> weights) const;
  /// Scaled anomalies as values at every one of `locations` places.
  std::vector<float> physical(std::span<const double> anomalies, size_t locations) const;

  Archive save() const;
  static Fold load(const Archive& archive);
};

/// A fold with what only fitting needs.
struct Training {
  Training(const Layout& sources, std::span<const Example> years);

  const Layout& layout;
  std::span<const Example> examples;
  Fold fold;
  /// Year x year products of scaled anomalies.
  Matrix<double> target_gram;
  std::vector<Matrix<double>> predictor_grams;
  /// How many independent series the target amounts to; at least 1.
  double target_freedom = 1;
  /// Whether the target is rainfall or the like; for the caller to set.
  bool rainfall = false;

  /// The weight of each predictor when all are used together.
  std::vector<double> shares() const;
  Matrix<double> gram(std::span<const double> shares) const;
  /// Weights that sum to 1 for alternatives with these cross-validated squared errors: each one's prior times its
  /// likelihood. Averaging under them is steadier than taking the least error.
  std::vector<double> plausibility(std::span<const double> errors, std::span<const double> priors) const;
};

/// The products of a query with each training year, summed over predictors.
std::vector<double> products_of(const Query& query, std::span<const double> shares, size_t years);

}  // namespace eofcast::seasonal
