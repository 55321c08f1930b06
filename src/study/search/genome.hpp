#pragma once

#include <compare>
#include <string>
#include <vector>

#include "learn/model_settings.hpp"

namespace eofcast::search {

/// The part of a model that a search chooses. The members mean what those of `ModelSettings` do.
struct Genome {
  int block_type = 0;
  std::vector<int> widths;
  std::string activation, initialiser, optimiser;
  double learning_rate = 0, weight_decay = 0;
  /// `modes` is 0 in cell space.
  int window = 1, modes = 0;
  std::string kind = "lstm", strategy = "direct";
  int epochs = 1, patience = 0, rollout = 1;
  double dropout = 0;
  bool anneal = false, after_regression = false, periodic = false;

  auto operator<=>(const Genome&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

  /// These take completed settings.
  static Genome of(const ModelSettings& model);
  ModelSettings applied_to(ModelSettings model) const;

  /// Calls `visit(name, member)` for each, under the name of its key in `[model]`.
  template <class Visit>
  static void each_member(Visit visit) {
    visit("kind", &Genome::kind);
    visit("strategy", &Genome::strategy);
    visit("window", &Genome::window);
    visit("modes", &Genome::modes);
    visit("block_type", &Genome::block_type);
    visit("widths", &Genome::widths);
    visit("activation", &Genome::activation);
    visit("initialiser", &Genome::initialiser);
    visit("optimiser", &Genome::optimiser);
    visit("learning_rate", &Genome::learning_rate);
    visit("weight_decay", &Genome::weight_decay);
    visit("dropout", &Genome::dropout);
    visit("epochs", &Genome::epochs);
    visit("anneal", &Genome::anneal);
    visit("patience", &Genome::patience);
    visit("rollout", &Genome::rollout);
    visit("after_regression", &Genome::after_regression);
    visit("periodic", &Genome::periodic);
  }
};

/// Of a completed network, however its recipe gives them.
std::vector<int> widths_of(const ModelSettings& model);

}  // namespace eofcast::search
