#pragma once

#include <vector>

#include "core/random.hpp"
#include "study/steps/blend.hpp"
#include "study/steps/error_shape.hpp"
#include "transform/seasonal_variance.hpp"

namespace eofcast {

/// The uncertainty of a blend, from its out-of-sample errors.
struct Spread {
  /// The expected size of an error through the year: lead x place, and lead x index box.
  Matrix<float> size, index_size;
  /// For each lead.
  std::vector<ErrorShape> shapes;
  /// Past errors as case x (lead, place), if members were asked for.
  Matrix<float> fields;
  SeasonalVariance season;

  static Spread fit(const Evidence& evidence, const Blend& blend, const Frame& frame, const Past& training,
                    const std::vector<Region>& indices);

  /// The sizes for the season of a forecast issued at a row.
  Matrix<float> size_at(const Frame& frame, const TimeAxis& time, size_t row) const;
  Matrix<float> index_size_at(const Frame& frame, const TimeAxis& time, size_t row,
                              const std::vector<Region>& indices) const;

  /// Member x (lead, place): random mixtures of past errors, and so coherent in space and time as those are. At
  /// every lead and place they have a mean of zero and a variance of one.
  Matrix<float> perturbations(size_t members, Random random) const;

  Archive save() const;
  static Spread load(const Archive& archive);
};

}  // namespace eofcast
