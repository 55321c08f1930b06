#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/outlooks.hpp"
#include "app/recipe/recipe.hpp"
#include "core/monitor.hpp"
#include "study/search/cooperation.hpp"

namespace eofcast::app {

/// The processes of one run. The first tells the others which of the run's studies it has come to.
class Team : public Ranks {
 public:
  /// Nothing stands for the end of the run.
  virtual void announce(std::optional<size_t> study) = 0;
  /// Waits for the next announcement.
  virtual std::optional<size_t> await(Monitor& monitor) = 0;
};

struct RunOptions {
  /// The run's folder.
  std::string out;
  /// The recipe's own file, if it has one, which is never overwritten.
  std::string recipe_path = {};
  /// Leave out hindcast.nc and the report.
  bool model_only = false;
  Team* team = nullptr;
  /// Accept newest values that the rest of the record makes implausible.
  bool trust_values = false;
};

/// Fits, hindcasts, verifies, refits, forecasts and writes the run's folder. Returns the scores as text for a
/// terminal. Only the first rank of a team calls it.
std::string run(const Recipe& recipe, const RunOptions& options, Monitor& monitor);

/// The same for each outlook, in a folder of its own if there are several, with a page that sets them side by side.
std::string run(const std::vector<OutlookRecipe>& outlooks, const RunOptions& options, Monitor& monitor);

/// What the other ranks do meanwhile.
void serve(const Recipe& recipe, Team& team, Monitor& monitor);

/// Saves a simulated ocean in `out`, and returns the recipe that forecasts it. `with_runs` makes its record short,
/// and saves runs of a model of it to learn from.
Recipe demo_recipe(const std::string& out, const std::vector<std::string>& overrides, bool with_runs = false);

}  // namespace eofcast::app
