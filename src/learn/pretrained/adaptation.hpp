#pragma once

#include <span>
#include <vector>

#include "learn/pretrained/dynamics.hpp"

namespace eofcast::pretrained {

/// How well a record is forecast, by cross-validation over blocks of time, when some share of a given forecast is kept
/// and a ridge regression on the record itself mends the rest. A share of 0 is learning from the record alone.
struct AdaptationErrors {
  /// Penalty x lead. The sum of squared errors is `alone - 2 * share * cross + share^2 * given`.
  Matrix<double> alone, cross, given;

  /// The examples are in order of time.
  static AdaptationErrors of(const InputLayout& layout, std::span<const Example> examples,
                             const Matrix<float>& forecasts);

  void add(const AdaptationErrors& other, double weight);
  double at(size_t penalty, size_t lead, double share) const;

  struct Choice {
    size_t penalty = 0;
    double share = 0, error = 0;
  };
  /// With the best share, or with none.
  Choice best(size_t lead) const;
  double least_alone(size_t lead) const;

  Archive save() const;
  static AdaptationErrors load(const Archive& archive);
};

/// How many of a record's own independent cases the verdict of the held-out runs is worth. The real world may be
/// unlike them all, so it is worth less the further, in standard errors, the record's own verdict lies from it.
double worth_of_held_out(double standard_errors);

struct Adapted {
  Dynamics dynamics;
  /// For each lead, the share of what was learnt before that the record kept.
  std::vector<double> kept;
};

struct AdaptOptions {
  /// What the held-out runs say of adapting to one record.
  const AdaptationErrors& held_out;
  /// How many independent series the outcomes of one lead amount to.
  double series = 1;
  /// As the networks were trained.
  nn::TrainOptions training;
  Random random;
};

/// Fits dynamics to a record, by as much as its own errors and those of the held-out runs support.
Adapted adapt(Dynamics dynamics, const Track& record, const AdaptOptions& options, Monitor& monitor);

/// A longer record is thinned to this many examples.
inline constexpr size_t most_adapting_examples = 6000;

}  // namespace eofcast::pretrained
