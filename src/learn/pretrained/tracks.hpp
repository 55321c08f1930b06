#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/archive.hpp"
#include "core/matrix.hpp"

namespace eofcast::pretrained {

/// A record, simulated or observed, in the terms in which both are learnt from. In mode space it has one site, whose
/// channels are the shared modes. In cell space the channels of a site are the points of its stencil.
struct Track {
  /// Row x (site, channel): the anomalies, their slow level, and how far that lies from the normal.
  Matrix<float> values, baseline, level;
  /// Row x the scaled modes of all predictors, as known at the end of that row.
  Matrix<float> predictors;
  /// Of the year, for each row.
  std::vector<double> phases;
  /// Cell space only, for each site.
  std::vector<float> persistence;
  /// The rows that can be learnt from.
  std::vector<size_t> issues;

  size_t sites() const { return std::max<size_t>(persistence.size(), 1); }
};

/// What a mode is multiplied by as an input. It lies halfway between giving every mode the same say and giving each
/// that of its variance.
inline float input_scale(std::span<const float> deviations, size_t mode) {
  return 1 / std::sqrt(deviations[mode] * deviations[0]);
}

struct Example {
  const Track* track = nullptr;
  size_t row = 0, site = 0;
};

/// At most `most` examples of a track, evenly spread and in order of time.
std::vector<Example> examples_of(const Track& track, size_t most);

/// What a learner sees of an example. The window enters as the means of spells that double in length going back, since
/// the distant past counts only in outline. They and the outcomes are departures from the baseline.
struct InputLayout {
  size_t window = 0, leads = 1;
  /// The deviation of each channel, and of each mode of the predictors over that of its predictor's first.
  std::vector<float> deviations, predictor_sizes;
  bool by_site = false, has_level = false, has_cycle = false;

  size_t channels() const { return deviations.size(); }
  size_t predictors() const { return predictor_sizes.size(); }
  /// Outcomes for each lead.
  size_t outputs() const { return by_site ? 1 : channels(); }
  size_t spells() const;
  /// The first inputs: the spells, the oldest first, then the level and the predictors.
  size_t amounts() const { return (spells() + (has_level ? 1 : 0)) * channels() + predictors(); }
  /// The last inputs, which say how the amounts act: the time of year, and a site's persistence.
  size_t conditions() const { return (has_cycle ? 2 : 0) + (by_site ? 1 : 0); }

  /// Of an amount: its mode's deviation over that of the leading one, and how many spells back it lies.
  double size_of(size_t amount) const;
  size_t age_of(size_t amount) const { return amount < spells() * channels() ? spells() - 1 - amount / channels() : 0; }

  void write_inputs(const Example& example, std::span<float> inputs) const;
  /// Example x input, and example x (lead, output).
  Matrix<float> inputs(std::span<const Example> examples) const;
  Matrix<float> outcomes(std::span<const Example> examples) const;
  /// What each input is multiplied by for a network, which learns first from whatever varies most. The modes get back
  /// their own sizes, and the few conditions are made to stand out among them.
  std::vector<float> emphasis() const;

  Archive save() const;
  static InputLayout load(const Archive& archive);
};

}  // namespace eofcast::pretrained
