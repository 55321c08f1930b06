#include "learn/pretrained/pretraining_settings.hpp"

#include <algorithm>

namespace eofcast::pretrained {

// The networks' defaults were chosen on held-out CMIP6 models.
void complete_pretraining(ModelSettings& settings, const ModelKind& kind, const TaskShape& task) {
  // An ocean remembers its last El Niño for nearly three years.
  constexpr size_t usual_window = 32;
  const auto fill = [](auto& setting, auto value) {
    if (setting == std::remove_reference_t<decltype(setting)>{}) setting = value;
  };
  if (!task.seasonal) fill(settings.space, "modes");
  if (!task.seasonal && kind.name != "lim")
    fill(settings.window, static_cast<int>(std::clamp<size_t>(task.training_rows / 6, 1, usual_window)));
  if (!kind.is(ModelKind::network)) {
    settings.members.reset();
    return;
  }
  const bool dense = kind.name == "mlp",
             small = !dense || task.seasonal || task.places <= Frame::few_places || settings.space == "cells";
  if (settings.widths.empty()) {
    fill(settings.units, small ? 48 : 128);
    settings.block_type > 0 ? fill(settings.blocks, 2) : fill(settings.layers, dense || kind.name == "tcn" ? 2 : 1);
  }
  fill(settings.activation, dense || kind.name == "tcn" ? "relu" : "tanh");
  fill(settings.initialiser, "glorot-normal");
  fill(settings.optimiser, "adam");
  fill(settings.learning_rate, 3e-3);
  fill(settings.weight_decay, 0.3);
  fill(settings.dropout, 0.2);
  fill(settings.clip, 1.0);
  fill(settings.anneal, true);
  fill(settings.batch, 256);
  fill(settings.epochs, 6);
  fill(settings.patience, 6);
  fill(settings.epoch_cases, 0);
  fill(settings.members, 5);
}

}  // namespace eofcast::pretrained
