#pragma once

#include <optional>
#include <vector>

#include "data/case.hpp"
#include "data/forecast.hpp"
#include "transform/bounds.hpp"
#include "transform/percentiles.hpp"

namespace eofcast {

/// What is usual at each place in a training period: all that the references and the categories come from. No setting
/// of a model bears on it.
struct Normals {
  struct Options {
    /// From 0 to 100. They are the levels from 2 on, after the two terciles.
    std::vector<double> percentiles = {};
    /// For seasons of an amount: a place whose mean is below this is dry, in place of the usual rule.
    std::optional<double> dry = {};
    bool seasonal = false;
  };

  Climatology climatology;
  Percentiles percentiles;
  Bounds bounds;
  /// The places with too little of an amount for terciles and relative errors to mean anything.
  std::vector<size_t> dry_places;

  /// The climate must have been fitted to the same rows, with its seasonal cycle.
  static Normals fit(const Past& training, const Climate& climate, const Options& options);

  /// Lead x place: the value at one of the levels, for each lead of `normal`.
  Matrix<float> at_level(size_t level, Case issue, Matrix<float> normal) const;
  /// On the locations of a record, for some numbers of steps after a row. If the first is 0, nothing is known yet.
  Reference reference(const Series& series, size_t row, std::span<const size_t> steps) const;

  Archive save() const;
  static Normals load(const Archive& archive);
};

}  // namespace eofcast
