#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "learn/history.hpp"
#include "learn/model_settings.hpp"
#include "learn/seasonal/seasonal_settings.hpp"
#include "learn/training_set.hpp"

namespace eofcast {

class ModalBasis;
struct ModelKind;
namespace pretrained {
struct Pretraining;
}

/// A fitted model. It never changes.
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

  /// Whether it can build on what it knows, as a network can, and so make do with the newer part of a record.
  virtual bool trains_on() const { return false; }
  /// If so: the model after more training, in a frame of the same shape as its own.
  virtual std::shared_ptr<const Model> trained_on(const TrainingSet& /*training*/) const { return nullptr; }

  /// What it learnt from simulations, if anything.
  virtual std::shared_ptr<const pretrained::Pretraining> pretraining() const { return nullptr; }
  /// The weight in a blend that evidence from beyond the record would give it, at a lead from 0.
  virtual double vouched_weight(size_t /*lead*/) const { return 0; }

  virtual Archive save() const = 0;
};
using ModelPointer = std::shared_ptr<const Model>;

/// Model files store these by number.
enum class Drift { cycle_ahead, cycle_now, local_level, shared_level };

/// How to fit one model: its kind, completed settings, and the variations that only `auto` uses.
struct Learner {
  std::string name;
  const ModelKind* kind = nullptr;
  ModelSettings settings;
  SeasonalSettings seasonal = {};
  /// Whether damped persistence and the inverse model decay toward the baseline or toward the normal. Persistence
  /// that follows the baseline also fills gaps as the other models do.
  bool follows_baseline = true;
  /// Take the modes from this part of the domain alone.
  std::optional<Box> focus = {};
  /// Recursive networks, of which the best is fitted in place of this one if the record proves to follow nonlinear
  /// laws.
  std::vector<ModelSettings> dynamics = {};
  /// Take the modes from anomalies of one variance, so that calm places have as much say as lively ones.
  bool standardised = false;
  /// Makes this a correction to be added to a blend, and no forecast.
  std::optional<Drift> drift = {};
  /// Where cases are too few to decide a blend: this part's weight in a forecast of a field, before any evidence.
  std::optional<double> prior = {};
  /// For the part that learns from simulations: what every fit of it starts from.
  std::shared_ptr<const pretrained::Pretraining> pretraining = {};
  /// Told of each share of the fit that is done, from any thread. The shares may add up to less than 1.
  std::function<void(double)> on_progress = {};
  /// If not null, the fit adds what it has to show.
  std::vector<Exhibit>* exhibits = nullptr;
};

}  // namespace eofcast
