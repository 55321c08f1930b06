#include "study/search/genome.hpp"

#include "learn/network_setup.hpp"

namespace eofcast::search {

std::vector<int> widths_of(const ModelSettings& model) {
  const std::vector<size_t> widths = architecture_of(model, {}).widths;
  return {widths.begin(), widths.end()};
}

Genome Genome::of(const ModelSettings& model) {
  return {.block_type = model.block_type,
          .widths = widths_of(model),
          .activation = model.activation,
          .initialiser = model.initialiser,
          .optimiser = model.optimiser,
          .learning_rate = model.learning_rate.value(),
          .weight_decay = model.weight_decay.value(),
          .window = model.window.value(),
          .modes = model.space == "modes" ? model.modes.value() : 0};
}

ModelSettings Genome::applied_to(ModelSettings model) const {
  model.block_type = block_type;
  model.widths = widths;
  model.layers = model.blocks = model.units = std::nullopt;
  model.activation = activation;
  model.initialiser = initialiser;
  model.optimiser = optimiser;
  model.learning_rate = learning_rate;
  model.weight_decay = weight_decay;
  model.window = window;
  if (modes > 0) model.modes = modes;
  return model;
}

}  // namespace eofcast::search
