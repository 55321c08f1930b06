#pragma once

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
  /// The modes that it works in, if any.
  virtual const ModalBasis* basis() const { return nullptr; }
  /// A phrase for the report.
  virtual std::string description() const = 0;
  /// Learns on from a longer record in the same frame, keeping any modes and starting from any weights.
  virtual std::shared_ptr<const Model> updated(const Training& training) const = 0;
  /// The archive names the model's type, for `load_model`.
  virtual Archive save() const = 0;
};

using ModelPointer = std::shared_ptr<const Model>;

/// How to fit one model: completed settings, and the variations that only `auto` uses.
struct Learner {
  std::string name;
  ModelSettings settings;
  /// Let the references persist the filled anomaly and damp it toward the baseline, not toward the normal.
  bool follows_baseline = false;
  /// Take the modes from this part of the domain alone.
  std::optional<Box> focus = {};
  /// Let a network learn only what a linear regression on the same inputs leaves.
  bool after_regression = false;

  ModelPointer fit(const Training& training) const;
};

ModelPointer load_model(const Archive& archive);

}  // namespace eofcast
