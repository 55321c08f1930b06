#pragma once

#include <vector>

#include "study/blend.hpp"
#include "study/error_shape.hpp"
#include "transform/bounds.hpp"
#include "transform/seasonal_variance.hpp"

namespace eofcast {

/// The uncertainty of a blend, from its out-of-sample errors.
struct Spread {
  /// The usual size of an error: lead x place, and lead x index box.
  Matrix<float> size, index_size;
  /// Lead x place: the share of the climate's variance that the errors leave, up to 1.
  Matrix<float> unexplained;
  /// Lead x `StateTerm`.
  Matrix<float> exponents;
  /// For each lead.
  std::vector<ErrorShape> shapes;
  /// Past errors as case x (lead, place), if members were asked for.
  Matrix<float> fields;
  SeasonalVariance season;

  static Spread fit(const Evidence& evidence, const Blend& blend, const Frame& frame, const Bounds& bounds,
                    const Past& training);

  /// Lead x place: what `size` is multiplied by for one forecast, and for a normal one at that time of year.
  struct Factors {
    Matrix<float> forecast, normal;
  };
  Factors factors(const Frame& frame, const Bounds& bounds, Case issue, const History& history,
                  const Matrix<float>& normal, const Matrix<float>& mean) const;

  /// Member x (lead, place): random mixtures of past errors, and so coherent in space and time as those are. At
  /// every lead and place they have a mean of zero and a variance of one.
  Matrix<float> perturbations(size_t members, Random random) const;

  Archive save() const;
  static Spread load(const Archive& archive);
};

}  // namespace eofcast
