#include "learn/model_settings.hpp"
#include "learn/kinds.hpp"

namespace eofcast {

Keys ModelSettings::keys() {
  return {
      choice("kind", &kind, kind_names()),
      choice("space", &space, {"modes", "cells"}),
      {"modes", &modes, 1, 500},
      {"ric", &ric, 0.01, 1},
      {"remainder", &remainder},
      {"seasonal_operator", &seasonal_operator},
      {"window", &window, 1, 400},
      choice("strategy", &strategy, {"direct", "recursive"}),
      choice("inputs", &inputs, {"none", "neighbours", "position", "season", "trailing-means"}),
      {"predict_change", &predict_change},
      {"after_regression", &after_regression},
      {"rollout", &rollout, 1, 64},
      {"periodic", &periodic},
      {"layers", &layers, 1, 16},
      {"units", &units, 1, 1024},
      {"widths", &widths, 1, 1024},
      {"block_type", &block_type, 0, 4},
      {"blocks", &blocks, 1, 16},
      choice("activation", &activation, {"tanh", "relu", "leaky-relu", "smooth-relu"}),
      choice("initialiser", &initialiser, {"uniform", "glorot-normal", "normal"}),
      choice("optimiser", &optimiser, {"adam", "rmsprop", "sgd", "adadelta", "adamax"}),
      {"learning_rate", &learning_rate, 1e-9, 10},
      {"weight_decay", &weight_decay, 0, 100},
      {"dropout", &dropout, 0, 0.9},
      {"clip", &clip, 0, 1e6},
      {"anneal", &anneal},
      {"batch", &batch, 1, 65536},
      {"epochs", &epochs, 1, 1e6},
      {"patience", &patience, 0, 1e6},
      {"epoch_cases", &epoch_cases, 0, 2e9},
      {"validation_steps", &validation_steps, 2, 1e7},
      {"members", &members, 1, 100},
      {"free_run", &free_run},
      {"start_from", &start_from},
  };
}

}  // namespace eofcast
