#pragma once

#include <string>
#include <vector>

#include "app/habits.hpp"
#include "app/provenance.hpp"
#include "core/archive.hpp"

namespace eofcast::app {

/// The valid values of a record, in brief.
struct ValueRange {
  double count = 0, least = 0, most = 0, deviation = 0;

  static ValueRange of(std::span<const float> values);
};

/// What a model remembers of one input, to judge new data by.
struct Fingerprint {
  Variable variable;
  Space space;
  /// Only the last row that the model saw.
  TimeAxis time;
  ValueRange range;
  Habits habits;
};

/// The contents of model.nc.
struct StoredModel {
  /// As TOML, completed and with no comparisons.
  std::string recipe;
  /// The target, then the predictors.
  std::vector<Fingerprint> inputs;
  std::vector<Region> indices;
  Archive pipeline;

  static StoredModel of(const Recipe& recipe, const Task& task, Archive pipeline);
  static StoredModel load(const std::string& path);
  void save(const io::Destination& destination, const Provenance& provenance) &&;
};

}  // namespace eofcast::app
