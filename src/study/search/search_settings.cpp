#include "study/search/search_settings.hpp"

#include <algorithm>

#include "learn/model_settings.hpp"

namespace eofcast {

Keys SearchSettings::keys() {
  // A gene has the name, the bounds and the choices of the key of `[model]` that it sets.
  ModelSettings model;
  const Keys model_keys = model.keys();
  const auto gene = [&](const char* name, Key::Slot slot) {
    Key key = *std::ranges::find(model_keys, name, &Key::name);
    key.slot = slot;
    return key;
  };
  return {choice("method", &method, {"genetic", "random"}),
          choice("preset", &preset, {"halving", "published"}),
          {"population", &population, 2, 10'000},
          {"generations", &generations, 1, 1000},
          {"budget", &budget, 0, 1e9},
          {"minutes", &minutes, 0.01, 1e6},
          {"elites", &elites, 0, 1},
          {"mutation", &mutation, 0, 1},
          {"crossover", &crossover, 0, 1},
          {"tournament", &tournament, 1, 10'000},
          {"folds", &folds, 2, 10},
          {"epochs", &epochs, 1, 1e6},
          {"gap", &gap, 0, 1e6},
          choice("kind", &kind, {"lstm", "rnn", "tcn", "mlp"}),
          gene("strategy", &strategy),
          gene("block_type", &block_type),
          gene("blocks", &blocks),
          gene("layers", &layers),
          gene("units", &units),
          gene("activation", &activation),
          gene("initialiser", &initialiser),
          gene("optimiser", &optimiser),
          gene("learning_rate", &learning_rate),
          gene("weight_decay", &weight_decay),
          gene("window", &window),
          gene("modes", &modes),
          gene("dropout", &dropout),
          gene("rollout", &rollout),
          gene("anneal", &anneal),
          gene("after_regression", &after_regression),
          gene("periodic", &periodic)};
}

}  // namespace eofcast
