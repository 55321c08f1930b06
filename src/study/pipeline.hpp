#pragma once

#include <vector>

#include "study/combination.hpp"
#include "study/schedule.hpp"
#include "study/spread.hpp"
#include "transform/normals.hpp"

namespace eofcast {

/// The transforms and models fitted to one training period.
struct Parts {
  Frame frame;
  std::vector<const ModelKind*> kinds;
  std::vector<ModelPointer> models;

  size_t lookback() const;
  /// The rows before an issue that its forecast depends on: the window, and the longest trailing mean.
  size_t longest_look() const;
  /// The part that was trained on simulations, if there is one.
  Favourite favourite(size_t leads) const;
  std::shared_ptr<const pretrained::Pretraining> pretraining() const;
  /// Histories with all that the models read. Refers to the frame.
  HistoryStream histories(const Task& record) const;
  /// Each model's anomalies, as lead x place.
  std::vector<Matrix<float>> forecast(const History& history) const;
};

/// All that turns a history into a forecast in physical units, with its uncertainty: what model.nc stores.
struct Pipeline {
  struct Options {
    const std::vector<Learner>& learners;
    const Settings& settings;
    Monitor& monitor;
    /// Whether to advance the monitor, by one for each learner in each fit.
    bool shows_progress = true;
    /// If not null, the models add what they have to show.
    std::vector<Exhibit>* exhibits = nullptr;
    /// If not null, its networks train on in place of new ones, where they suit the new frame.
    const Parts* start = nullptr;
  };

  Parts parts;
  Blend blend;
  Spread spread;
  Combination combination;
  Normals normals;
  /// Those of the normals, unless the settings overrule them.
  Bounds bounds;
  /// An amount is forecast to be at least this share of its mean through the year.
  double least_share = 0;
  /// The middle of the period of the last row that it learnt from. The errors verified after that correct its spread.
  Instant fitted_until = 0;

  /// Adds the round's validation to the evidence, and is blended and calibrated on all of that.
  static Pipeline fit(const Task& record, const Round& round, Evidence& evidence, const Options& options);

  Archive save() const;
  static Pipeline load(const Archive& archive, const Settings& settings);
};

}  // namespace eofcast
