#pragma once

#include <span>
#include <vector>

#include "learn/model.hpp"
#include "learn/seasonal/regressor.hpp"

namespace eofcast::seasonal {

/// A model of a task of seasons, which works in the frame's scaled anomalies.
class YearModel : public Model {
 public:
  Matrix<float> forecast(const Frame& frame, const History& history) const final;

 private:
  /// Scaled anomalies at the frame's places.
  virtual std::vector<double> predict(const Frame& frame, const History& history) const = 0;
};

/// Predictor x training year: the products of each predictor's anomalies at an issue with those of the training years.
Matrix<double> products_with_years(const Frame& frame, const History& history);
/// Their sum over the predictors, under some weights.
std::vector<double> mixed_products(const Matrix<double>& products, std::span<const double> shares);
/// The sum of the target's scaled training anomalies under a weight for each year.
std::vector<double> weighted_years(const Frame& frame, std::span<const double> weights);

ModelPointer fit_pcr(const Learner& learner, const TrainingSet& training);
ModelPointer fit_cca(const Learner& learner, const TrainingSet& training);
ModelPointer load_modal(const Archive& archive);

/// Ridge regression in its dual form: on whole fields; on curved functions of them and on time; and on time alone.
ModelPointer fit_dual_ridge(const Learner& learner, const TrainingSet& training);
ModelPointer fit_kernel(const Learner& learner, const TrainingSet& training);
ModelPointer fit_trend(const Learner& learner, const TrainingSet& training);
ModelPointer load_kernel(const Archive& archive);

/// The kinds that regress each component of the target on a few screened predictors differ in their regressor alone.
using FitRegressor = RegressorPointer (*)(const Sample&, const FitContext&);
using LoadRegressor = RegressorPointer (*)(const Archive&);
ModelPointer fit_screened_with(FitRegressor fit, const Learner& learner, const TrainingSet& training);
ModelPointer load_screened_with(LoadRegressor load, const Archive& archive);

template <FitRegressor Fit>
ModelPointer fit_screened(const Learner& learner, const TrainingSet& training) {
  return fit_screened_with(Fit, learner, training);
}
template <LoadRegressor Load>
ModelPointer load_screened(const Archive& archive) {
  return load_screened_with(Load, archive);
}

}  // namespace eofcast::seasonal
