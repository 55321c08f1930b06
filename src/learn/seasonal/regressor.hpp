#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/archive.hpp"
#include "core/monitor.hpp"
#include "core/random.hpp"
#include "data/exhibit.hpp"
#include "learn/model_settings.hpp"
#include "learn/seasonal/seasonal_settings.hpp"

namespace eofcast::seasonal {

/// A few standardised inputs and one standardised output, from the earliest year to the latest.
struct Sample {
  /// What exhibits call the output.
  std::string name;
  /// Year x input.
  Matrix<double> inputs;
  std::vector<double> outputs;

  size_t years() const { return outputs.size(); }
  /// How many years come before the latest `share` of them, which has at least one.
  size_t years_before_latest(double share) const {
    return years() - std::max<size_t>(1, static_cast<size_t>(share * years()));
  }
};

/// What the fit of a regressor needs beside the data.
struct FitContext {
  const ModelSettings& model;
  const SeasonalSettings& seasonal;
  Random random;
  Monitor& monitor;
  /// If not null, the fit adds what it has to show.
  std::vector<Exhibit>* exhibits = nullptr;
};

class Regressor {
 public:
  virtual ~Regressor() = default;
  virtual double predict(std::span<const double> inputs) const = 0;
  virtual Archive save() const = 0;
};

using RegressorPointer = std::shared_ptr<const Regressor>;

RegressorPointer fit_stepwise(const Sample& sample, const FitContext& context);
RegressorPointer load_stepwise(const Archive& archive);
RegressorPointer fit_evolved_network(const Sample& sample, const FitContext& context);
RegressorPointer load_evolved_network(const Archive& archive);
RegressorPointer fit_plain_network(const Sample& sample, const FitContext& context);
RegressorPointer load_plain_network(const Archive& archive);

}  // namespace eofcast::seasonal
