#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"
#include "core/monitor.hpp"
#include "data/task.hpp"

namespace eofcast::app {

/// The recipe of a command line: one TOML file, or data files alone, with "table.key=value" overrides.
Recipe recipe_from_paths(const std::vector<std::string>& paths, const std::vector<std::string>& overrides);
/// The same before it is checked, and the folder that its relative paths start at.
Section document_from_paths(const std::vector<std::string>& paths, const std::vector<std::string>& overrides);
std::string folder_of_paths(const std::vector<std::string>& paths);
bool is_recipe_path(const std::string& path);

/// The recipe with its globs expanded and its URLs fetched. Throws `UsageError` if a URL was saved without its secrets.
/// With `lapses`, guidance files that cannot be had are left out, and it receives a sentence on each.
Recipe with_local_files(Recipe recipe, Monitor& monitor, std::vector<std::string>* lapses = nullptr);
/// The files and masks of such a recipe, each once.
std::vector<std::string> input_files(Recipe local);

/// Drops the keys that bound a run's own data but not later ones: the end date, and a mask that only chose cells.
void forget_run_limits(io::Source& source);

/// A record with its part in the task. Position 0 is the target's, and the predictors count from 1.
Input input_of(const InputRecipe& recipe, size_t position, Series series);

/// The recipe's index boxes on a record's locations, and Niño 3.4 if the record is an SST grid that covers it.
std::vector<Region> index_regions(const std::vector<BoxRecipe>& boxes, const Series& series);

/// How many leading rows of the target, or of a predictor, the first fit may see.
size_t rows_for_training(const TimeAxis& time, const Recipe& recipe, const TimeAxis* target = nullptr);
/// Throws `UsageError` if a URL was saved without its secrets.
void refuse_hidden(const std::string& address, const std::string& table, const char* key);

/// All but the guidance and the simulations. `decided` receives each input's source, with keys for what was decided
/// from its data.
Task read_task(const Recipe& recipe, Monitor& monitor, std::vector<io::Source>* decided = nullptr);
/// The recipe that reads other files the same way.
Recipe with_decisions(Recipe recipe, const std::vector<io::Source>& decided);

/// The target, then the predictors.
std::vector<const Input*> inputs_of(const Task& task);

/// What was dropped, filled or assumed while reading, each under its input's label.
std::vector<std::string> reading_notes(const Task& task);

}  // namespace eofcast::app
