#pragma once

#include <optional>
#include <string>
#include <vector>

#include "learn/model.hpp"

namespace eofcast {

/// The shape of a task, as far as the choice of models and their defaults may depend on it.
struct TaskShape {
  size_t training_rows = 0, leads = 1;
  /// Locations with a value in the training period.
  size_t places = 1;
  double steps_per_year = 1;
  bool grid = false, seasonal = false, has_predictors = false;
  /// A band of latitude around the first index box, if the grid reaches well beyond it.
  std::optional<Box> index_band = {};
  /// Whether the training period is long enough to tell how its baseline and its seasonal cycle drift.
  bool level_drifts = false, cycle_drifts = false;
  /// Snapshots only: the lengths of the axes after time.
  std::vector<size_t> snapshot = {};
  bool has_simulations = false;

  /// The shape of a record has none: a search, and most parts of a blend, never see them.
  TaskShape simulated(bool with) const {
    TaskShape shape = *this;
    shape.has_simulations = with;
    return shape;
  }
};

/// A row of the registry: all that the rest of the program knows of a kind of model.
struct ModelKind {
  enum Trait : unsigned {
    for_steps = 1,
    for_seasons = 2,
    /// It only serves `auto`, and no recipe can name it.
    internal = 4,
    needs_predictor = 8,
    /// It forecasts from the last observation alone.
    reference = 16,
    network = 32,
    /// Given simulations, it is also trained on those first, as the kind "pretrained".
    pretrains = 64,
  };

  std::string name;
  unsigned traits = 0;
  /// The keys of `[model]`, `[transform]` and `[seasonal]` that it reads, apart by spaces. No two tables share a name.
  std::string keys;
  /// Fills in its defaults, or throws `UsageError`; null if it has none to fill in.
  void (*complete)(ModelSettings&, const TaskShape&) = nullptr;
  ModelPointer (*fit)(const Learner&, const TrainingSet&) = nullptr;
  ModelPointer (*load)(const Archive&) = nullptr;

  bool is(Trait trait) const { return (traits & trait) != 0; }
  bool suits(bool seasonal) const { return is(seasonal ? for_seasons : for_steps); }
};

const std::vector<ModelKind>& model_kinds();
/// Null if there is none for that sort of task.
const ModelKind* find_kind(const std::string& name, bool seasonal);
/// What `model.kind` may be for either sort of task or for one: "auto", then the kinds.
std::vector<std::string> kind_names(std::optional<bool> seasonal = {});

/// Fills in the defaults of a kind. Throws `UsageError` for a kind or a combination that does not suit such a task.
ModelSettings complete_model(ModelSettings settings, const TaskShape& task);
/// Whether a key of `[model]`, `[transform]` or `[seasonal]` bears on a completed model.
bool reads_key(const ModelSettings& settings, bool seasonal, bool has_simulations, const std::string& key);
/// Whether `model.kind` may be this and make use of simulations.
bool uses_simulations(const std::string& kind, bool seasonal);

}  // namespace eofcast
