#pragma once

#include <optional>
#include <string>

#include "app/recipe/document.hpp"
#include "core/keys.hpp"
#include "data/task.hpp"

namespace eofcast::app {

/// The keys of an input that stand in for those of `RainRules`.
struct RainRecipe {
  std::optional<double> wet_day, onset_rain;
  std::optional<int> onset_days, onset_dry_days, onset_watch;

  Keys keys();
  RainRules rules() const;
  /// Throws `UsageError` for a key that the statistic does not read.
  void check(Statistic statistic, const Section& section) const;
};

/// The recipe's `[bulletin]` table. Its paths are absolute.
struct BulletinRecipe {
  /// Who issues it, and what the forecaster has to say.
  std::string issuer, remarks;
  /// Files of shapes. `borders` may also be "none".
  std::string districts, borders;
  /// The attribute that names a district, and the country to take from the Digital Chart of the World.
  std::string district_name, country;
  /// The score by which a place has no skill: "rpss" if empty.
  std::string mask;

  Keys keys();
  /// Anchors the paths at a folder. Throws `UsageError` for a key that has nothing to bear on.
  void settle(const Section& section, const std::string& folder);
  bool operator==(const BulletinRecipe&) const = default;
};

/// Whether a value of `--set` names a file of shapes.
bool names_shapes(const std::string& key, const std::string& value);

}  // namespace eofcast::app
