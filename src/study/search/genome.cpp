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
          .modes = model.space == "modes" ? model.modes.value() : 0,
          .kind = model.kind,
          .strategy = model.strategy,
          .epochs = model.epochs.value(),
          .patience = model.patience.value(),
          .rollout = model.strategy == "recursive" ? model.rollout.value_or(1) : 1,
          .dropout = model.dropout.value_or(0),
          .anneal = model.anneal.value(),
          .after_regression = model.after_regression.value_or(false),
          .periodic = model.periodic.value_or(false)};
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
  model.kind = kind;
  model.strategy = strategy;
  model.epochs = epochs;
  model.patience = patience;
  model.rollout = rollout;
  model.dropout = dropout;
  model.anneal = anneal;
  model.after_regression = after_regression;
  model.periodic = periodic;
  return model;
}

}  // namespace eofcast::search
