#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace eofcast::evolve {

/// A Gaussian process that guesses the fitness at a point from that at others. Its scales are fixed, since a search has
/// too few points to fit them to: each coordinate should span about 1, and the fitness have a spread of about 1.
class Surrogate {
 public:
  Surrogate(std::vector<std::vector<double>> points, std::span<const double> fitness);

  struct Guess {
    double mean = 0, deviation = 1;
  };
  Guess at(std::span<const double> point) const;

 private:
  std::vector<std::vector<double>> points_;
  /// Of the points' covariance.
  Matrix<double> inverse_;
  std::vector<double> weights_;
};

}  // namespace eofcast::evolve
