#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "learn/history.hpp"
#include "learn/model_settings.hpp"
#include "learn/training.hpp"

namespace eofcast {

class ModalBasis;

/// A fitted model of a step-by-step task. It never changes.
class Model {
 public:
  virtual ~Model() = default;

  /// Anomalies as lead x place.
  virtual Matrix<float> forecast(const Frame& frame, const History& history) const = 0;
  /// The rows of `History::recent` that it reads.
  virtual size_t lookback() const { return 1; }
  virtual bool reads_cycle_drift() const { return false; }
  /// The modes that it works in, if any.
  virtual const ModalBasis* basis() const { return nullptr; }
  /// A phrase for the report.
  virtual std::string description() const = 0;
  /// Learns on from a longer record in the same frame, keeping any modes and starting from any weights.
  virtual std::shared_ptr<const Model> updated(const Training& training) const = 0;
  /// Whether `updated` builds on what the model knows, and so can make do with the newer part of a record.
  virtual bool trains_on() const { return false; }
  /// The archive names the model's type, for `load_model`.
  virtual Archive save() const = 0;
};

using ModelPointer = std::shared_ptr<const Model>;

/// Model files store these by number.
enum class Drift { cycle_ahead, cycle_now, local_level, shared_level };

/// How to fit one model: completed settings, and the variations that only `auto` uses.
struct Learner {
  std::string name;
  ModelSettings settings;
  /// Whether damped persistence and the inverse model decay toward the baseline or toward the normal. Persistence
  /// that follows the baseline also fills gaps as the other models do.
  bool follows_baseline = true;
  /// Take the modes from this part of the domain alone.
  std::optional<Box> focus = {};
  /// Let a network learn only what a linear regression on the same inputs leaves.
  bool after_regression = false;
  /// Take the modes from anomalies of one variance, so that calm places have as much say as lively ones.
  bool standardised = false;
  /// Makes this a correction to be added to a blend, and no forecast.
  std::optional<Drift> drift = {};

  /// Told of each share of the fit that is done, from any thread. The shares may add up to less than 1.
  std::function<void(double)> on_progress = {};

  ModelPointer fit(const Training& training) const;
};

ModelPointer load_model(const Archive& archive);

}  // namespace eofcast
