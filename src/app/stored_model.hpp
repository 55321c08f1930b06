#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/plausible_values.hpp"
#include "app/provenance.hpp"
#include "core/archive.hpp"
#include "verify/verification.hpp"

namespace eofcast::app {

/// What a model remembers of one input, to judge new data by.
struct KnownInput {
  Variable variable;
  Space space;
  /// Only the last row that the model saw.
  TimeAxis time;
  PlausibleValues values;

  static KnownInput of(const Series& series, PlausibleValues values);
};

/// As messages call an input, by its position in `StoredModel::inputs`.
std::string input_label(size_t position);

/// The contents of model.nc.
struct StoredModel {
  /// As TOML, completed, with what was decided in reading and with no comparisons.
  std::string recipe;
  /// The target, then the predictors.
  std::vector<KnownInput> inputs;
  std::vector<Region> indices;
  Archive pipeline;
  /// The scores of its run's hindcast, which an update passes on. A model of format 1 has none.
  std::optional<Verification> skill = {};

  static StoredModel load(const std::string& path);
  void save(const io::Destination& destination, const Provenance& provenance) &&;
};

}  // namespace eofcast::app
