#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/keys.hpp"

namespace eofcast {

/// The recipe's `[seasonal]` table: screening, regression, the evolved network and the forecast distribution.
struct SeasonalSettings {
  /// How many screened predictors to keep.
  int predictors = 4;
  /// The level at which a cell's correlation is significant, and the fewest cells that make a region.
  double significance = 0.05;
  int region_cells = 3;
  /// The levels of stepwise regression's F tests.
  double enter = 0.05, leave = 0.1;

  /// CCA's modes of the target and its canonical pairs; `model.modes` counts those of the predictors.
  std::optional<int> target_modes, canonical_modes;

  /// "one": the fittest of the last generation. "two": the best on the latest `choosing_share` of the years, which
  /// evolution does not see.
  std::string method = "two";
  double choosing_share = 0.25;
  int population = 100, generations = 200;
  /// The chance that a pair is crossed, and that a gene mutates.
  double crossover = 0.8, mutation = 0.05;
  double weight_bound = 3;
  /// Finish with back-propagation.
  bool polish = false;

  /// The parts into which the training years are cut to find out-of-sample errors.
  int folds = 10;
  /// "gamma", "normal", or "auto" for gamma where the target is like rainfall.
  std::string distribution = "auto";
  /// A place whose mean is below this, in the target's units, is dry.
  std::optional<double> dry;
  /// The predictors, counted from 1, that are another model's forecasts of the target season, made before it starts.
  std::vector<int> model_output;

  Keys keys() {
    return {{"predictors", &predictors, 1, 100},
            {"significance", &significance, 1e-6, 0.5},
            {"region_cells", &region_cells, 1, 1e6},
            {"enter", &enter, 1e-6, 1},
            {"leave", &leave, 1e-6, 1},
            {"target_modes", &target_modes, 1, 100},
            {"canonical_modes", &canonical_modes, 1, 100},
            choice("method", &method, {"one", "two"}),
            {"choosing_share", &choosing_share, 0.05, 0.5},
            {"population", &population, 4, 1e5},
            {"generations", &generations, 1, 1e6},
            {"crossover", &crossover, 0, 1},
            {"mutation", &mutation, 0, 1},
            {"weight_bound", &weight_bound, 0.1, 100},
            {"polish", &polish},
            {"folds", &folds, 3, 1000},
            choice("distribution", &distribution, {"auto", "gamma", "normal"}),
            {"dry", &dry, 0},
            {"model_output", &model_output, 1, 1000}};
  }
};

}  // namespace eofcast
