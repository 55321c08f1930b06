#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/monitor.hpp"
#include "core/random.hpp"
#include "data/exhibit.hpp"
#include "learn/model_settings.hpp"
#include "learn/seasonal/fold.hpp"
#include "learn/seasonal/seasonal_settings.hpp"

namespace eofcast::seasonal {

/// A fitted map from a year's outlook to the target's anomalies. It is used with the fold that it was fitted to.
class Model {
 public:
  virtual ~Model() = default;
  /// Scaled anomalies at the fold's kept locations.
  virtual std::vector<double> predict(const Fold& fold, const Query& query) const = 0;
  virtual Archive save() const = 0;
};

using ModelPointer = std::shared_ptr<const Model>;

/// What a fit needs beside the data.
struct Lesson {
  const ModelSettings& model;
  const SeasonalSettings& seasonal;
  Random random;
  Monitor& monitor;
  /// If not null, the fit adds what it has to show.
  std::vector<Exhibit>* exhibits = nullptr;
};

/// `kind` is a seasonal kind other than "auto", or one of the two that only serve it: "kernel" and "trend".
ModelPointer fit_model(const std::string& kind, const Training& training, const Lesson& lesson);
ModelPointer load_model(const std::string& kind, const Archive& archive);

/// climatology, persistence and damped-persistence
ModelPointer fit_persistence(const std::string& kind, const Training& training, const Lesson& lesson);
ModelPointer load_persistence(const Archive& archive);
/// pcr and cca
ModelPointer fit_modal(const std::string& kind, const Training& training, const Lesson& lesson);
ModelPointer load_modal(const Archive& archive);
/// ridge, kernel and trend
ModelPointer fit_kernel(const std::string& kind, const Training& training, const Lesson& lesson);
ModelPointer load_kernel(const Archive& archive);
/// stepwise, ga-mlp and mlp
ModelPointer fit_screened(const std::string& kind, const Training& training, const Lesson& lesson);
ModelPointer load_screened(const Archive& archive);

}  // namespace eofcast::seasonal
