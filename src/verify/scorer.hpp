#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/keys.hpp"
#include "data/forecast.hpp"
#include "data/series.hpp"
#include "verify/verification.hpp"

namespace eofcast {

/// The recipe's `[verify]` table.
struct VerifySettings {
  /// For the share of the area whose error is within it, in the target's units.
  std::optional<double> tolerance;

  Keys keys();
};

struct ScorerSetup {
  /// The forecast's name in the scores.
  std::string model;
  Variable variable;
  Space space;
  std::vector<Region> indices;
  Calendar calendar = Calendar::standard;
  size_t leads = 1;
  /// Time steps between issues, which tells how far their errors overlap.
  size_t every = 1;
  bool seasonal = false;
  VerifySettings settings;
};

/// One issue and what came of it.
struct Outcome {
  const Forecast& forecast;
  const Reference& reference;
  /// Lead x location: the raw observations.
  View<const float> observed;
  /// Modal models only: the part of forecast minus observed that lies within the retained modes.
  View<const float> error_in_modes = {};
};

/// Scores hindcasts as they stream past, in order of issue. It keeps sums, never the fields.
class Scorer {
 public:
  explicit Scorer(ScorerSetup setup);
  ~Scorer();

  void add(const Outcome& issue);
  Verification finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace eofcast
