#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "transform/simulations.hpp"

namespace eofcast::pretrained {

/// The modes that all the runs have in common, for one input. A record's coefficients in them have a total variance of
/// about 1, whatever its units and however lively its model.
struct SharedModes {
  Space nodes;
  bool standardised = false;
  std::string timing, quantity;
  /// Mode x node; missing at a node that no run reaches. Empty if the runs lack the input.
  Matrix<float> patterns;
  std::vector<float> deviation;

  struct Options {
    size_t input = 0, most = 0;
    double ric = 0;
    /// The modes are those of the departures from a trailing mean this long, so that a trend does not fill them.
    double trailing_years = 0;
  };
  static SharedModes fit(const Simulations& simulations, const Options& options);

  size_t size() const { return deviation.size(); }

  Archive save() const;
  static SharedModes load(const Archive& archive);
};

/// The way from one record, simulated or observed, into the shared modes. It may cover only some of their area. A
/// pattern that varies far more in the record than in the runs is mostly something else there, and is damped.
struct Encoding {
  /// Mode x place.
  Matrix<float> encoder;
  /// Of the training rows.
  Matrix<float> coefficients;
  /// The size in the record of a coefficient of 1.
  double scale = 0;

  /// Takes pattern x place, and gives the products of the training rows with them, as row x pattern.
  using Projector = std::function<Matrix<float>(const Matrix<float>&)>;
  /// `patterns` are the shared modes at the record's places, which count by `weight`. Variances are those around a
  /// trailing mean of `span` rows, or around zero.
  static Encoding fit(const SharedModes& modes, const Matrix<float>& patterns, const std::vector<double>& weight,
                      const Projector& project, size_t span);
  static Encoding of_run(const SharedModes& modes, const ReducedRecord& record, double trailing_years);
};

/// The rows in so many years.
inline size_t rows_in(double years, const TimeAxis& time) { return std::lround(years * time.steps_per_year()); }

}  // namespace eofcast::pretrained
