#include "learn/inverse_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "core/linalg.hpp"
#include "core/text.hpp"

#include "learn/modal_basis.hpp"

namespace eofcast {
namespace {

/// The operator is a sum of matrices, weighted by these terms of the phase of the year.
std::array<double, 3> operator_terms(double phase) {
  return {1, std::sin(2 * std::numbers::pi * phase), std::cos(2 * std::numbers::pi * phase)};
}

/// The matrices are stacked; a state is a row that multiplies them from the left.
Matrix<double> operator_at(const Matrix<double>& stacked, double phase) {
  const size_t size = stacked.columns();
  const auto terms = operator_terms(phase);
  Matrix<double> step(size, size);
  for (size_t row = 0; row < stacked.rows(); ++row)
    for (size_t column = 0; column < size; ++column)
      step(row % size, column) += terms[row / size] * stacked(row, column);
  return step;
}

/// Scales the operator down if any state would grow from one year to the next.
void stabilise(Matrix<double>& stacked) {
  constexpr double most_growth = 0.9999;
  constexpr int samples = 12;
  if (stacked.empty()) return;
  // Twelve phases stand for the year, whatever the time step.
  Matrix<double> year = operator_at(stacked, 0.5 / samples);
  for (int k = 1; k < samples; ++k) year = linalg::multiply(year, operator_at(stacked, (k + 0.5) / samples));
  const double growth = std::pow(linalg::spectral_radius(year), 1.0 / samples);
  if (growth <= most_growth) return;
  for (double& value : stacked.flat()) value *= most_growth / growth;
}

/// Index x index: a penalty on the mixtures of the predictors' indices that only repeat the target's modes. Their
/// difference from the modes' departures is the baseline, which never fades, and would take over the operator.
Matrix<double> repetition_penalty(View<const float> track, View<const float> indices) {
  constexpr double repeated_share = 0.95, rounding = 1e-9, strength = 1e6;
  const auto modes = Matrix<double>::copy_of(track), given = Matrix<double>::copy_of(indices);
  Matrix<double> penalty(given.columns(), given.columns());
  if (modes.empty() || given.empty()) return penalty;
  // The indices, turned into uncorrelated series of length 1.
  const Matrix<double> squares = linalg::gram(given);
  linalg::Spectrum axes = linalg::eigen_symmetric(squares);
  for (size_t i = 0; i < axes.values.size(); ++i)
    for (double& value : axes.vectors.row(i))
      value *= axes.values[i] > rounding * axes.values[0] ? 1 / std::sqrt(axes.values[i]) : 0;
  const Matrix<double> cross =
      linalg::multiply(linalg::multiply(modes, given, {.transpose_a = true}), axes.vectors, {.transpose_b = true});
  const linalg::Spectrum explained = linalg::eigen_symmetric(
      linalg::multiply(cross, linalg::solve_symmetric(linalg::gram(modes), cross), {.transpose_a = true}));
  const size_t count = std::ranges::count_if(explained.values, [](double share) { return share > repeated_share; });
  if (count == 0) return penalty;
  const Matrix<double> repeats =
      linalg::multiply(linalg::multiply(explained.vectors.view().row_range(0, count), axes.vectors), squares);
  linalg::multiply_into(penalty, repeats, repeats, {.transpose_a = true, .scale = strength});
  return penalty;
}

Matrix<double> fit_operator(const TrainingSet& training, const ModalBasis& basis, bool seasonal) {
  const Matrix<float> track = basis.track(training),
                      departures = departures_from_trailing_mean(track, basis.baseline_span());
  // In years of imaginary data in which the operator does not vary: its seasonal part is the harder to estimate.
  constexpr double seasonal_prior_years = 15;
  const size_t modes = departures.columns(), size = modes + training.predictors.indices.columns(),
               terms = seasonal ? 3 : 1;
  const auto state = [&](size_t row, size_t i) {
    return i < modes ? departures(row, i) : training.predictors.indices(row, i - modes);
  };
  const size_t first = training.first_issue(1), pairs = training.rows() - 1 - first;
  Matrix<double> from(pairs, terms * size), to(pairs, size);
  double years = 0;
  for (size_t r = 0; r < pairs; ++r) {
    const size_t row = first + r;
    if (training.task.target.series.time.trajectory_end(row) == row + 1) continue;
    const auto weights = operator_terms(training.phases[row]);
    for (size_t i = 0; i < terms * size; ++i) from(r, i) = weights[i / size] * state(row, i % size);
    for (size_t i = 0; i < size; ++i) to(r, i) = state(row + 1, i);
    years += std::fmod(training.phases[row + 1] - training.phases[row] + 1, 1);
  }
  Matrix<double> gram = linalg::gram(from);
  for (size_t i = 0; i < gram.rows(); ++i) gram(i, i) *= 1 + (i < size ? 1e-6 : seasonal_prior_years / years);
  const Matrix<double> penalty = repetition_penalty(track, training.predictors.indices);
  for (size_t corner = modes; corner < gram.rows() && !penalty.empty(); corner += size)
    for (size_t a = 0; a < penalty.rows(); ++a)
      for (size_t b = 0; b < penalty.rows(); ++b) gram(corner + a, corner + b) += penalty(a, b);
  Matrix<double> stacked = linalg::solve_symmetric(gram, linalg::multiply(from, to, {.transpose_a = true}));
  stabilise(stacked);
  return stacked;
}

class InverseModel final : public Model {
 public:
  InverseModel(ModalBasis basis, Matrix<double> stacked) : basis_(std::move(basis)), stacked_(std::move(stacked)) {}

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    std::vector<float> today = basis_.encode(basis_.departure(history));
    const auto predictors = history.predictors.indices.row(history.predictors.indices.rows() - 1);
    today.insert(today.end(), predictors.begin(), predictors.end());

    auto state = Matrix<double>::copy_of(View<float>(today.data(), 1, today.size()));
    Matrix<float> path(history.leads(), basis_.size());
    for (size_t lead = 0; lead < path.rows(); ++lead) {
      state = linalg::multiply(state, operator_at(stacked_, history.phases[lead]));
      history.put_known_ahead(frame, lead, state.flat().subspan(basis_.size()));
      std::copy_n(state.data(), basis_.size(), path.row(lead).begin());
    }
    return basis_.field(history, path);
  }

  const ModalBasis* basis() const override { return &basis_; }

  std::string description() const override {
    return fmt::format("a linear inverse model of {}{}", counted(basis_.size(), "mode"),
                       seasonal() ? " that varies with the season" : "");
  }

  Archive save() const override {
    Archive archive;
    archive.put_child("basis", basis_.save());
    archive.put("operator", stacked_);
    return archive;
  }

 private:
  bool seasonal() const { return stacked_.rows() > stacked_.columns(); }

  ModalBasis basis_;
  Matrix<double> stacked_;
};

}  // namespace

ModelPointer fit_inverse_model(const Learner& learner, const TrainingSet& training) {
  ModalBasis basis = ModalBasis::fit(learner, training);
  const bool seasonal = learner.settings.seasonal_operator.value() && training.frame.climate.climatology.has_seasons();
  Matrix<double> stacked = fit_operator(training, basis, seasonal);
  return std::make_shared<InverseModel>(std::move(basis), std::move(stacked));
}

ModelPointer load_inverse_model(const Archive& archive) {
  return std::make_shared<InverseModel>(ModalBasis::load(archive.child("basis")),
                                        archive.get<Matrix<double>>("operator"));
}

}  // namespace eofcast
