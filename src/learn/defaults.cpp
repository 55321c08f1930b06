#include "learn/defaults.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/error.hpp"

namespace eofcast {
namespace {

/// Each mode needs about this many steps to be estimated; beyond the usual number, modes are mostly noise.
constexpr size_t steps_per_mode = 10, usual_modes = 20, most_modes_for_ric = 200;
/// Snapshots come from a model, so even their faint modes are signal, down to a thousandth of the amplitude.
constexpr size_t most_snapshot_modes = 64;
constexpr double snapshot_ric = 0.999999;
constexpr double ringing_days = 3;
constexpr size_t longest_window = 96;
/// Long enough for errors to feed on themselves, and short enough for chaos to leave a useful gradient.
constexpr size_t usual_rollout = 8;
/// A seasonal operator has three times the parameters.
constexpr double years_for_seasonal_operator = 15;

template <class T, class Value>
void default_to(std::optional<T>& setting, Value value) {
  if (!setting) setting = static_cast<T>(value);
}

void default_to(std::string& setting, const char* value) {
  if (setting.empty()) setting = value;
}

void check_layers(const ModelSettings& settings) {
  if (settings.block_type == 0 || settings.widths.empty()) return;
  const std::vector<int>& widths = settings.widths;
  if (widths.size() < 3)
    throw UsageError("model.widths needs a first layer, a block and a last layer, but has {} entries", widths.size());
  if (settings.block_type <= 2 && std::count(widths.begin(), widths.end() - 1, widths[0]) + 1 != std::ssize(widths))
    throw UsageError("blocks of type {} add their input, so all of model.widths but the last must be equal",
                     settings.block_type);
}

void complete_modes(ModelSettings& settings, const TaskShape& task) {
  default_to(settings.space, "modes");
  if (settings.space == "cells") return;
  if (!task.snapshot.empty() && !settings.modes && !settings.ric) {
    settings.modes = static_cast<int>(std::clamp<size_t>(task.training_rows / steps_per_mode, 1, most_snapshot_modes));
    settings.ric = snapshot_ric;
  }
  default_to(settings.modes, settings.ric ? most_modes_for_ric
                                          : std::clamp<size_t>(task.training_rows / steps_per_mode, 1, usual_modes));
}

/// Without noise there is little to overfit, and the error falls for as long as training goes on.
void default_to_dynamics(ModelSettings& settings, const TaskShape& task) {
  // The examples to go through take some ten seconds.
  constexpr size_t window_for_few = 16, examples = 1'200'000, longest_epoch = 8192, most_epochs = 1000;
  const bool dense = settings.kind == "mlp" || settings.kind == "tcn";
  default_to(settings.window,
             task.places > 2 ? 1 : std::clamp<size_t>(task.training_rows / steps_per_mode, 1, window_for_few));
  // A regression on several smooth steps has huge slopes of opposite sign, which blow up the network's errors.
  default_to(settings.after_regression, settings.window == 1);
  if (settings.widths.empty()) default_to(settings.units, dense ? 128 : 96);
  if (settings.widths.empty() && settings.block_type == 0) default_to(settings.layers, dense ? 3 : 1);
  default_to(settings.activation, dense ? "smooth-relu" : "tanh");
  default_to(settings.learning_rate, 0.007);
  default_to(settings.weight_decay, 0);
  default_to(settings.anneal, true);
  default_to(settings.batch, 64);
  const size_t epoch = std::clamp<size_t>(task.training_rows, 1, longest_epoch);
  default_to(settings.epochs, std::min(examples / epoch, most_epochs));
  default_to(settings.epoch_cases, epoch);
  default_to(settings.patience, 0);
  default_to(settings.members, 2);
}

}  // namespace

void complete_inverse_model(ModelSettings& settings, const TaskShape& task) {
  if (settings.space == "cells") throw UsageError("model.kind 'lim' works in model.space 'modes' only");
  complete_modes(settings, task);
  const double years = static_cast<double>(task.training_rows) / task.steps_per_year;
  default_to(settings.seasonal_operator, task.steps_per_year >= 4 && years >= years_for_seasonal_operator);
}

void complete_regression(ModelSettings& settings, const TaskShape& task) {
  complete_modes(settings, task);
  const bool cells = settings.space == "cells";
  if (cells && settings.strategy == "recursive")
    throw UsageError(
        "model.strategy 'recursive' needs model.space 'modes'; in cell space every lead is predicted at once");
  const size_t window = cells ? (task.grid && task.steps_per_year > 12 ? 8 : 12) : settings.kind == "ridge" ? 2 : 8;
  // A basin rings for days after a storm, and a linear model of a few gauges can afford to listen that long.
  const double steps_per_day = task.steps_per_year / 365;
  const bool listens = cells && settings.kind == "ridge" && task.snapshot.empty() && steps_per_day > 2 &&
                       task.places <= Frame::few_places;
  const size_t longest =
      listens ? std::clamp<size_t>(std::lround(ringing_days * steps_per_day), window, longest_window) : window;
  default_to(settings.window, std::clamp<size_t>(task.training_rows / 8, 1, longest));
  default_to(settings.predict_change, true);
  if (!settings.inputs.empty()) return;
  settings.inputs = {"season"};
  if (cells || task.places <= 10) settings.inputs.emplace_back("trailing-means");
  if (cells) settings.inputs.insert(settings.inputs.end(), {"neighbours", "position"});
}

void complete_network(ModelSettings& settings, const TaskShape& task) {
  if (!task.snapshot.empty() && settings.strategy == "recursive") default_to_dynamics(settings, task);
  complete_regression(settings, task);
  check_layers(settings);
  if (settings.periodic.value_or(false) && task.snapshot.empty())
    throw UsageError("model.periodic is for snapshots, and the target has dates; remove it");
  if (settings.strategy == "recursive") default_to(settings.rollout, std::min(task.leads, usual_rollout));
  const bool cells = settings.space == "cells", field = cells && task.places > Frame::few_places,
             dense = settings.kind == "mlp";
  if (settings.widths.empty()) {
    default_to(settings.units, dense && field ? 48 : 32);
    if (settings.block_type > 0) default_to(settings.blocks, 2);
    if (settings.block_type == 0) default_to(settings.layers, settings.kind == "tcn" ? 3 : dense || field ? 2 : 1);
  }
  default_to(settings.activation, dense || settings.kind == "tcn" ? "relu" : "tanh");
  default_to(settings.initialiser, "glorot-normal");
  default_to(settings.optimiser, "adam");
  default_to(settings.learning_rate, field ? 4e-3 : 2e-3);
  default_to(settings.weight_decay, field ? 0.5 : 0.1);
  default_to(settings.dropout, 0);
  default_to(settings.clip, 1);
  default_to(settings.anneal, cells);
  default_to(settings.batch, field ? 256 : cells ? 128 : 32);
  default_to(settings.epochs, cells ? 20 : 80);
  default_to(settings.patience, field ? 10 : cells ? 5 : 8);
  default_to(settings.epoch_cases, field ? (dense ? 150'000 : 60'000) : cells ? 30'000 : 4'000);
  default_to(settings.members, field ? 1 : 4);
}

std::vector<ModelSettings> dynamics_networks(ModelSettings given, const TaskShape& task) {
  // A whole state needs no past. Noise asks for a little, and a few variables of a larger system for much.
  constexpr std::array<size_t, 3> windows{1, 3, 16};
  constexpr size_t most_window_values = 64;
  if (given.kind == "auto") given.kind = "mlp";
  given.space = "modes";
  given.strategy = "recursive";
  std::vector<ModelSettings> networks;
  for (const size_t window : windows) {
    const size_t modes = std::min<size_t>(task.places, given.modes.value_or(usual_modes));
    if (window > 1 &&
        (given.window || window * modes > most_window_values || window * steps_per_mode > task.training_rows))
      break;
    ModelSettings& network = networks.emplace_back(given);
    default_to(network.window, window);
    default_to_dynamics(network, task);
    complete_network(network, task);
  }
  return networks;
}

}  // namespace eofcast
