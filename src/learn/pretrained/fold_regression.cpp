#include "learn/pretrained/fold_regression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "core/linalg.hpp"
#include "core/parallel.hpp"

namespace eofcast::pretrained {
namespace {

template <class T>
void add_to(Matrix<double>& sum, const Matrix<T>& term, double sign) {
  if (sum.empty()) sum = Matrix<double>(term.rows(), term.columns());
  for (size_t i = 0; i < term.flat().size(); ++i) sum.data()[i] += sign * term.data()[i];
}

double total_of(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

void Products::add(const Matrix<float>& terms, const Matrix<float>& outcomes) {
  add_to(gram, linalg::gram(terms), 1);
  add_to(cross, linalg::multiply(terms, outcomes, {.transpose_a = true}), 1);
  squares.resize(outcomes.columns());
  for (size_t row = 0; row < outcomes.rows(); ++row)
    for (size_t i = 0; i < squares.size(); ++i) squares[i] += double{outcomes(row, i)} * outcomes(row, i);
  count += static_cast<double>(outcomes.rows());
}

Products Products::with(const Products& other, double sign) const {
  Products sum{gram, cross, squares, count + sign * other.count};
  add_to(sum.gram, other.gram, sign);
  add_to(sum.cross, other.cross, sign);
  sum.squares.resize(other.squares.size());
  for (size_t i = 0; i < sum.squares.size(); ++i) sum.squares[i] += sign * other.squares[i];
  return sum;
}

std::vector<double> Products::errors(const Matrix<double>& slopes) const {
  const Matrix<double> fitted = linalg::multiply(gram, slopes);
  std::vector<double> sums = squares;
  for (size_t term = 0; term < slopes.rows(); ++term)
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += slopes(term, i) * (fitted(term, i) - 2 * cross(term, i));
  return sums;
}

FoldRegression::FoldRegression(const InputLayout& layout, std::vector<Products> folds, Monitor& monitor)
    : layout_(layout), folds_(std::move(folds)) {
  for (const Products& fold : folds_) all_ = all_.with(fold, 1);
  choose_doubts(monitor);
  choose_penalties(monitor);
}

Matrix<double> FoldRegression::solve(const Products& products, double penalty, const Doubts& doubts) const {
  Matrix<double> gram = products.gram;
  const size_t amounts = layout_.amounts();
  for (size_t term = 0; term < gram.rows(); ++term) {
    gram(term, term) += products.count * penalty * (term < amounts ? 1 : doubts.condition) *
                        std::pow(doubts.age, layout_.age_of(term % amounts)) /
                        std::pow(layout_.size_of(term % amounts), doubts.smallness);
  }
  return linalg::solve_symmetric(gram, products.cross);
}

std::vector<double> FoldRegression::held_out_errors(double penalty, const Doubts& doubts, Monitor& monitor) const {
  monitor.check();
  std::vector<std::vector<double>> by_fold(folds_.size());
  parallel_for(folds_.size(), [&](size_t fold) {
    by_fold[fold] = folds_[fold].errors(solve(all_.with(folds_[fold], -1), penalty, doubts));
  });
  std::vector<double> errors(layout_.outputs());
  for (const std::vector<double>& own : by_fold)
    for (size_t i = 0; i < own.size(); ++i) errors[i % errors.size()] += own[i];
  return errors;
}

// With thousands of years, every term can be afforded. With a few runs, most would only fit noise.
void FoldRegression::choose_doubts(Monitor& monitor) {
  constexpr double usual_penalty = 0.01;
  const auto error_with = [&](const Doubts& doubts) {
    return total_of(held_out_errors(usual_penalty, doubts, monitor));
  };
  double least = error_with(doubts_);
  const auto raise = [&](double Doubts::*doubt, std::initializer_list<double> values) {
    for (const double value : values) {
      Doubts more = doubts_;
      more.*doubt = value;
      const double error = error_with(more);
      if (!(error < least)) return;
      std::tie(least, doubts_) = std::pair(error, more);
    }
  };
  raise(&Doubts::smallness, {1, 2, 3});
  raise(&Doubts::condition, {5, 25, 1000});
  raise(&Doubts::age, {1.5, 3, 10});
}

// The observations are noisier than any held-out run, so each output takes the strongest penalty that does nearly as
// well as the best.
void FoldRegression::choose_penalties(Monitor& monitor) {
  constexpr std::array candidates{100.0, 3.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-5};
  constexpr double share_of_error = 0.005, share_of_gain = 0.01;
  std::vector<std::vector<double>> errors;
  errors.reserve(candidates.size());
  for (const double penalty : candidates) errors.push_back(held_out_errors(penalty, doubts_, monitor));
  for (size_t output = 0; output < layout_.outputs(); ++output) {
    double least = errors[0][output];
    for (const std::vector<double>& each : errors) least = std::min(least, each[output]);
    const double slack = std::min(share_of_error * std::abs(least), share_of_gain * (errors[0][output] - least));
    size_t chosen = 0;
    while (errors[chosen][output] > least + slack) ++chosen;
    penalties_.push_back(candidates[chosen]);
    error_ += std::max(0.0, errors[chosen][output]) / all_.count;
  }
}

Matrix<float> FoldRegression::slopes(std::optional<size_t> without) const {
  const Products products = without ? all_.with(folds_[*without], -1) : all_;
  Matrix<float> result(products.cross.rows(), products.cross.columns());
  for (const double penalty : std::set<double>(penalties_.begin(), penalties_.end())) {
    const Matrix<double> found = solve(products, penalty, doubts_);
    for (size_t i = 0; i < result.flat().size(); ++i)
      if (penalties_[i % penalties_.size()] == penalty) result.data()[i] = static_cast<float>(found.data()[i]);
  }
  return result;
}

double FoldRegression::variance() const { return total_of(all_.squares) / all_.count; }

}  // namespace eofcast::pretrained
