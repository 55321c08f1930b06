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

Matrix<double> fit_operator(const Training& training, View<const float> departures, bool seasonal) {
  // In years of imaginary data in which the operator does not vary: its seasonal part is the harder to estimate.
  constexpr double seasonal_prior_years = 15;
  const size_t modes = departures.columns(), size = modes + training.driver_indices.columns(), terms = seasonal ? 3 : 1;
  const auto state = [&](size_t row, size_t i) {
    return i < modes ? departures(row, i) : training.driver_indices(row, i - modes);
  };
  const size_t first = training.first_issue(1), pairs = training.rows() - 1 - first;
  Matrix<double> from(pairs, terms * size), to(pairs, size);
  double years = 0;
  for (size_t r = 0; r < pairs; ++r) {
    const size_t row = first + r;
    const auto weights = operator_terms(training.phases[row]);
    for (size_t i = 0; i < terms * size; ++i) from(r, i) = weights[i / size] * state(row, i % size);
    for (size_t i = 0; i < size; ++i) to(r, i) = state(row + 1, i);
    years += std::fmod(training.phases[row + 1] - training.phases[row] + 1, 1);
  }
  Matrix<double> gram = linalg::gram(from);
  for (size_t i = 0; i < gram.rows(); ++i) gram(i, i) *= 1 + (i < size ? 1e-6 : seasonal_prior_years / years);
  Matrix<double> stacked = linalg::solve_symmetric(gram, linalg::multiply(from, to, {.transpose_a = true}));
  stabilise(stacked);
  return stacked;
}

class InverseModel final : public Model {
 public:
  InverseModel(ModalBasis basis, Matrix<double> stacked) : basis_(std::move(basis)), stacked_(std::move(stacked)) {}

  static ModelPointer fit(ModalBasis basis, bool seasonal, const Training& training) {
    const Matrix<float> departures = departures_from_trailing_mean(basis.track(training), basis.baseline_span());
    Matrix<double> stacked =
        fit_operator(training, departures, seasonal && training.frame.climate.climatology.has_seasons());
    return std::make_shared<InverseModel>(std::move(basis), std::move(stacked));
  }

  Matrix<float> forecast(const Frame& /*frame*/, const History& history) const override {
    std::vector<float> today = basis_.encode(basis_.departure(history));
    const auto drivers = history.driver_indices.row(history.driver_indices.rows() - 1);
    today.insert(today.end(), drivers.begin(), drivers.end());

    auto state = Matrix<double>::copy_of(View<float>(today.data(), 1, today.size()));
    Matrix<float> path(history.leads(), basis_.size());
    for (size_t lead = 0; lead < path.rows(); ++lead) {
      state = linalg::multiply(state, operator_at(stacked_, history.phases[lead]));
      std::copy_n(state.data(), basis_.size(), path.row(lead).begin());
    }
    return basis_.field(history, path);
  }

  const ModalBasis* basis() const override { return &basis_; }

  std::string description() const override {
    return fmt::format("a linear inverse model of {}{}", counted(basis_.size(), "mode"),
                       seasonal() ? " that varies with the season" : "");
  }

  ModelPointer updated(const Training& training) const override { return fit(basis_, seasonal(), training); }

  Archive save() const override {
    Archive archive;
    archive.put("type", std::string("lim"));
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

ModelPointer fit_inverse_model(const Learner& learner, const Training& training) {
  return InverseModel::fit(ModalBasis::fit(learner, training), learner.settings.seasonal_operator.value(), training);
}

ModelPointer load_inverse_model(const Archive& archive) {
  return std::make_shared<InverseModel>(ModalBasis::load(archive.child("basis")),
                                        archive.get<Matrix<double>>("operator"));
}

}  // namespace eofcast
