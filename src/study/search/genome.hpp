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

  auto operator<=>(const Genome&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

  /// These take completed settings.
  static Genome of(const ModelSettings& model);
  ModelSettings applied_to(ModelSettings model) const;
};

/// Of a completed network, however its recipe gives them.
std::vector<int> widths_of(const ModelSettings& model);

}  // namespace eofcast::search
