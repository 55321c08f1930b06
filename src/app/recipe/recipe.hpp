#pragma once

#include <string>
#include <vector>

#include "app/recipe/document.hpp"
#include "app/recipe/product_keys.hpp"
#include "data/task.hpp"
#include "io/source.hpp"
#include "study/settings.hpp"

namespace eofcast::app {

/// An `[[index]]` or a `[[predictor.box]]`.
struct BoxRecipe {
  std::string name;
  std::vector<double> latitude, longitude;

  Keys keys();
  Box box() const;
};

/// `[target]`, a `[[predictor]]` or a `[[simulation]]`. Its paths are absolute.
struct InputRecipe {
  io::Source source;
  std::string season;
  std::string statistic = "mean";
  std::vector<BoxRecipe> boxes;
  /// Predictors only.
  std::optional<bool> known_ahead = {};
  RainRecipe rain = {};

  Keys keys();
};

/// A `[[guidance]]`. Its paths are absolute.
struct GuidanceRecipe {
  io::Source source;
  std::string name;
  /// In days.
  double delay = 0;
  std::string start_month;

  Keys keys();
  /// `start_month` from 1 to 12, if it names one.
  std::optional<int> month() const;
};

/// Whether scores go under this name already: those of a reference, or of a kind of model.
bool is_reserved_name(const std::string& name);

/// A value for one key of a settings table, or a list of values to compare.
struct Choice {
  std::string table;
  Entry entry;
};

/// A `[[compare]]` table: changes to the run's own settings.
struct Alternative {
  std::string name;
  std::vector<Choice> choices;
};

struct Recipe {
  std::string title;
  /// The data are made up, and every output says so.
  bool simulated = false;
  /// How many seeds each variant is run with.
  int seeds = 1;
  InputRecipe target;
  std::vector<InputRecipe> predictors;
  std::vector<GuidanceRecipe> guidance;
  /// They serve training alone, so they are not among `inputs` or `sources`.
  std::vector<InputRecipe> simulations;
  std::vector<BoxRecipe> indices;
  /// Where a key lists values to compare, this holds the first.
  Settings settings;
  std::vector<Choice> lists;
  std::vector<Alternative> alternatives;
  BulletinRecipe bulletin = {};

  /// The keys at the top of a recipe, but for the seed, which is wider than a key can hold.
  Keys keys();
  bool compares() const {
    return seeds > 1 || !lists.empty() || !alternatives.empty() || settings.hindcast.validation > 0 ||
           !settings.hindcast.rivals.empty();
  }
  /// The target, then the predictors.
  std::vector<const InputRecipe*> inputs() const;
  /// Those of the inputs, then those of the guidance.
  std::vector<io::Source*> sources();
  /// The table of one of those, as `--set` names it: "target", "predictor.2" or "guidance.1".
  std::string table_of(size_t source) const;
};

struct SettingsTable {
  std::string name;
  Keys keys;
};
std::vector<SettingsTable> settings_tables(Settings& settings);
/// The tables that shape the model, in which a list, given for a single value, asks for a comparison.
bool may_compare(const std::string& table);

/// Stores one value. Throws `UsageError` for an unknown key or a bad value.
void apply_choice(const Choice& choice, Settings& settings);

/// Checks all that can be checked without the data. Relative paths start at `folder`.
Recipe recipe_of(const Section& document, const std::string& folder);

/// Applies "table.key=value". Arrays of tables count from 1, as in "predictor.2.season=Aug". A path given this way
/// is relative to the working folder.
void apply_override(const std::string& assignment, Section& document);

/// TOML that reads back as the same recipe.
std::string recipe_text(Recipe recipe);

/// The same for files that are passed on, in which URLs are `io::public_url`.
std::string public_recipe_text(Recipe recipe);

/// A path, glob or URL, made independent of the working folder.
std::string anchored(const std::string& pattern, const std::string& folder = ".");

}  // namespace eofcast::app
