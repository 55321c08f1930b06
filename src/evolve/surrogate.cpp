#include "evolve/surrogate.hpp"

#include <algorithm>
#include <cmath>

#include "core/linalg.hpp"

namespace eofcast::evolve {
namespace {

/// The variance of luck in one evaluation.
constexpr double luck = 0.1;

/// Mostly a sum over the coordinates, so that what a gene did in one genome is expected of it in all. With a few dozen
/// points, a kernel of the distance alone only learns to stay near the best of them, and does worse than no surrogate.
double covariance(std::span<const double> a, std::span<const double> b) {
  constexpr double separate_variance = 2.4, separate_length = 0.5, joint_variance = 0.2, joint_length = 1.5;
  double squares = 0, alike = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const double square = (a[i] - b[i]) * (a[i] - b[i]);
    squares += square;
    alike += 1 / (1 + square / (separate_length * separate_length));
  }
  // Matérn's, with a smoothness of 3/2.
  const double distance = std::sqrt(3 * squares) / joint_length;
  return separate_variance * alike / static_cast<double>(a.size()) +
         joint_variance * (1 + distance) * std::exp(-distance);
}

}  // namespace

Surrogate::Surrogate(std::vector<std::vector<double>> points, std::span<const double> fitness)
    : points_(std::move(points)), weights_(points_.size()) {
  const size_t count = points_.size();
  if (count == 0) return;
  Matrix<double> together(count, count), identity(count, count);
  for (size_t a = 0; a < count; ++a) {
    for (size_t b = 0; b < count; ++b) together(a, b) = covariance(points_[a], points_[b]);
    together(a, a) += luck;
    identity(a, a) = 1;
  }
  inverse_ = linalg::solve_symmetric(together, identity);
  for (size_t a = 0; a < count; ++a)
    for (size_t b = 0; b < count; ++b) weights_[a] += inverse_(a, b) * fitness[b];
}

Surrogate::Guess Surrogate::at(std::span<const double> point) const {
  std::vector<double> near(points_.size());
  for (size_t a = 0; a < near.size(); ++a) near[a] = covariance(point, points_[a]);
  double mean = 0, variance = covariance(point, point);
  for (size_t a = 0; a < near.size(); ++a) {
    mean += near[a] * weights_[a];
    for (size_t b = 0; b < near.size(); ++b) variance -= near[a] * inverse_(a, b) * near[b];
  }
  return {mean, std::sqrt(std::max(variance, 0.0))};
}

}  // namespace eofcast::evolve
