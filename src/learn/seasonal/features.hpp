#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "learn/model.hpp"
#include "learn/model_settings.hpp"
#include "learn/seasonal/seasonal_settings.hpp"
#include "learn/training_set.hpp"

/// What the kinds with few inputs regress, and what they regress it on.
namespace eofcast::seasonal {

/// One series of the target: a location, or a mode.
struct Component {
  std::string name;
  /// For each training year, with a mean of 0 and a mean square of 1 over the `observed` ones; else 0.
  std::vector<double> series;
  std::vector<size_t> observed;
  /// The frame's scaled anomalies for a value of 1, at its kept locations from `first` on.
  size_t first = 0;
  std::vector<double> pattern;
};

/// Each location if there are few or `model.space` says so; otherwise the leading modes.
std::vector<Component> components_of(const TrainingSet& training, const ModelSettings& settings);

/// A region's area mean or a table's column, standardised over the training years.
struct Feature {
  size_t predictor = 0;
  /// Among the predictor's kept locations.
  std::vector<size_t> columns;
  std::vector<double> coefficients;

  double value(std::span<const float> scaled_anomalies) const;
  Archive save() const;
  static Feature load(const Archive& archive);
};

struct Screened {
  Feature feature;
  /// For each training year.
  std::vector<double> series;
  double correlation = 0;
};

/// Every fixed box, then the regions and columns that correlate best with `series` and do not repeat each other.
std::vector<Screened> screen(const TrainingSet& training, std::span<const double> series,
                             const SeasonalSettings& settings);

std::string name_of(const Feature& feature, const TrainingSet& training);

/// Each predictor field's correlation with a component, with the regions among `chosen` outlined, and a table of them.
std::vector<Exhibit> screening_exhibits(const TrainingSet& training, const Component& component,
                                        const std::vector<Screened>& chosen);

/// The maps alone, of the first component, for a learner that has exhibits and does not screen.
void show_correlations(const Learner& learner, const TrainingSet& training);

}  // namespace eofcast::seasonal
