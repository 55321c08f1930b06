#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"
#include "core/monitor.hpp"
#include "report/bulletin.hpp"

namespace eofcast::app {

/// What a recipe's `[bulletin]` table adds to a forecast.
class Publication {
 public:
  /// Reads the shapes, and says what it chose. Throws `DataError` if no district holds any location of the target.
  Publication(const Recipe& recipe, const Task& task, Monitor& monitor);

  const Boundaries& boundaries() const { return boundaries_; }
  /// The files that were read.
  const std::vector<std::string>& files() const { return files_; }
  /// It refers to this and to the task and the skill.
  Bulletin bulletin(const Task& task, const Forecast& forecast, const Verification& skill,
                    std::vector<std::string> notes) const;

 private:
  std::string title_;
  bool simulated_;
  BulletinRecipe keys_;
  Boundaries boundaries_;
  std::vector<std::string> files_, notes_;
};

/// One sentence on what the forecasts from one to the other are for, and against which normal.
std::string describe_forecasts(const Task& task, Instant first_valid, const Forecast& last);
/// Empty unless the forecast's normal is of other years than the recipe names.
std::string note_on_normal(const Recipe& recipe, const Forecast& forecast);

}  // namespace eofcast::app
