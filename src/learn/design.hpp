#pragma once

#include <functional>
#include <memory>

#include "learn/model.hpp"

namespace eofcast {

/// The layout of one example: `window` steps of `inputs` values, oldest first, then `statics`; and `leads` groups of
/// `outputs_per_lead` values to predict.
struct ExampleShape {
  size_t window = 1, inputs = 0, statics = 0, leads = 1, outputs_per_lead = 1;

  size_t input_size() const { return window * inputs + statics; }
  size_t output_size() const { return leads * outputs_per_lead; }
};

/// The examples of a training period: one for each row of issue and site. They are cut from the record on request.
class Examples {
 public:
  virtual ~Examples() = default;
  /// Writes an example and returns its weight. A target that was not observed is `missing_value`. Given room for
  /// several, a recursive design writes the steps of a rollout side by side.
  virtual float fill(size_t row, size_t site, std::span<float> input, std::span<float> target) const = 0;

  /// The rows whose inputs and targets all lie in the training period.
  size_t first_row = 0, end_row = 0;
  /// Places in cell space; one in mode space.
  size_t sites = 1;
  /// Of a periodic field in mode space: the copies of each example, shifted along it. `site` picks one, and 0 is as
  /// observed.
  size_t shifts = 1;
};

/// Makes the targets missing that lie in another trajectory than the row of issue, and all if the window does.
void forget_other_trajectories(const TimeAxis& time, size_t row, size_t lookback, size_t per_lead,
                               std::span<float> target);

/// A fitted map from the inputs of consecutive sites to their outputs. It may overwrite the inputs.
using Map = std::function<void(size_t first_site, View<float> inputs, View<float> outputs)>;

/// Poses a forecast as a regression, in mode space or in cell space, for any learner to solve.
class Design {
 public:
  virtual ~Design() = default;

  /// Refers to the training period and to this design.
  virtual std::unique_ptr<Examples> examples(const TrainingSet& training) const = 0;
  /// Anomalies as lead x place.
  virtual Matrix<float> forecast(const Frame& frame, const History& history, const Map& map) const = 0;
  virtual ExampleShape shape(const Frame& frame) const = 0;
  virtual size_t lookback() const = 0;
  virtual const ModalBasis* basis() const { return nullptr; }
  /// Of a recursive design: the share of each newest input that is added to its output.
  virtual std::span<const float> kept_shares() const { return {}; }
  /// Completes "... in": "20 modes", "cell space".
  virtual std::string description() const = 0;
  virtual Archive save() const = 0;
};

using DesignPointer = std::shared_ptr<const Design>;

/// Which inputs a design offers beyond the window.
struct ExtraInputs {
  bool neighbours = false, position = false, season = false, trailing_means = false;

  /// Those named in the settings that apply to the frame.
  static ExtraInputs of(const ModelSettings& settings, const Frame& frame);
  Archive save() const;
  static ExtraInputs load(const Archive& archive);
};

/// `basis`, if given, is what these settings would fit.
DesignPointer fit_modal_design(const Learner& learner, const TrainingSet& training, const ModalBasis* basis = nullptr);
DesignPointer load_modal_design(const Archive& archive);
DesignPointer fit_cell_design(const Learner& learner, const TrainingSet& training);
DesignPointer load_cell_design(const Archive& archive);

}  // namespace eofcast
