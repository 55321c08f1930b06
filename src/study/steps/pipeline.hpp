#pragma once

#include <vector>

#include "data/forecast.hpp"
#include "learn/model.hpp"
#include "study/settings.hpp"
#include "study/steps/spread.hpp"
#include "transform/percentiles.hpp"

namespace eofcast {

/// The transforms and models fitted to one training period.
struct Parts {
  Frame frame;
  std::vector<ModelPointer> models;

  /// Advances the monitor by one for each learner.
  static Parts fit(const Task& task, size_t rows, const std::vector<Learner>& learners, const Settings& settings,
                   Monitor& monitor);

  size_t lookback() const;
  /// Histories with all that the models read. Refers to the frame.
  HistoryStream histories(const Task& task) const;
  /// Each model's anomalies, as lead x place.
  std::vector<Matrix<float>> forecast(const History& history) const;
};

/// All that turns a history into a forecast in physical units, with its uncertainty.
struct Pipeline {
  Parts parts;
  Blend blend;
  Spread spread;
  Percentiles percentiles;

  /// The evidence must come from forecasts verified within the first `rows`.
  static Pipeline calibrate(Parts parts, const Evidence& evidence, const Task& task, size_t rows,
                            const Settings& settings);

  /// The forecast issued at a row, from the blended anomalies.
  Forecast issue(const Task& task, size_t row, const Matrix<float>& anomalies, const Settings& settings) const;
  Reference reference(const Task& task, size_t row, const History& history) const;

  Archive save() const;
  static Pipeline load(const Archive& archive, const Settings& settings);
};

}  // namespace eofcast
