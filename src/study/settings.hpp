#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/keys.hpp"
#include "learn/model_settings.hpp"
#include "learn/seasonal/seasonal_settings.hpp"
#include "study/search/search_settings.hpp"
#include "transform/transform_settings.hpp"
#include "verify/scorer.hpp"

namespace eofcast {

/// The recipe's `[forecast]` table.
struct ForecastSettings {
  std::optional<int> leads;
  /// Levels between 0 and 1.
  std::vector<double> quantiles;
  /// Give the chance of passing each of these values.
  std::vector<double> thresholds;
  /// Give the chance of passing each of these percentiles of the local climate; 90 marks a marine heatwave.
  std::vector<double> percentiles;
  /// Write tercile probabilities to the files. They are always scored, and seasonal tasks always write them.
  bool terciles = false;
  /// Ensemble members to draw.
  int members = 0;
  /// The least and the greatest value possible, in place of those that the variable and its record suggest.
  std::vector<double> bounds;
  /// The years behind anomalies, terciles and percentiles, as "1991/2020"; empty for the latest 30 of each fit.
  std::string normal;
  /// Give the standardized precipitation index.
  bool spi = false;
  /// Give the chances of marine heatwaves; by default, if the target is a daily sea temperature.
  std::optional<bool> heatwaves;

  Keys keys();
};

/// The recipe's `[hindcast]` table.
struct HindcastSettings {
  /// A partial date, inclusive.
  std::string train_until;
  std::optional<int> every;
  /// 0: never.
  int refit_every = 0;
  /// Seasonal cross-validation: years left out around each predicted year; 0 for none.
  int leave_out = 0;
  /// Also score a fit that stops this many steps earlier, on those steps; 0 for none.
  int validation = 0;
  /// Times whose forecasts the report shows beside what came of them.
  std::vector<std::string> show = {};
  /// Files of another model's hindcasts, to be scored beside ours.
  std::vector<std::string> rivals = {};

  Keys keys();
};

/// Every choice of a study but the data.
struct Settings {
  ForecastSettings forecast;
  HindcastSettings hindcast;
  TransformSettings transform;
  ModelSettings model;
  SeasonalSettings seasonal;
  SearchSettings search;
  VerifySettings verify;
  std::uint64_t seed = 1;
};

}  // namespace eofcast
