#pragma once

#include <span>
#include <vector>

#include "transform/frame.hpp"

namespace eofcast::seasonal {

/// The products between the training years of a task of seasons. With far fewer years than places, its models work on
/// these, and forecast a weighted sum of the training years' anomalies.
struct YearProducts {
  /// The rows of the target.
  std::vector<size_t> rows;
  /// Year x year, of scaled anomalies.
  Matrix<double> target;
  std::vector<Matrix<double>> predictors;
  /// The weight of each predictor when all are used together.
  std::vector<double> shares;
  /// How many independent series the target amounts to.
  double freedom = 1;
  bool is_amount = false;

  /// Empty if there are no rows.
  static YearProducts of(const Frame& frame, const Task& task, const std::vector<size_t>& rows);

  size_t size() const { return rows.size(); }
  Matrix<double> mixed(std::span<const double> weights) const;
  /// Weights that sum to 1 for alternatives with these cross-validated squared errors: each one's prior times its
  /// likelihood. Averaging under them is steadier than taking the least error.
  std::vector<double> plausibility(std::span<const double> errors, std::span<const double> priors) const;
};

/// How many independent series the target of a task of seasons amounts to; at least 1.
double independent_series(const Frame& frame);

}  // namespace eofcast::seasonal
