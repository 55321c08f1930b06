#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/conform.hpp"
#include "app/forecast_files.hpp"
#include "app/lead_steps.hpp"
#include "app/recipe/recipe.hpp"
#include "app/reference_period.hpp"
#include "app/verify.hpp"
#include "verify/verification.hpp"

namespace eofcast::app {

/// Forecast files and their observations, on common locations and times.
class Pairing {
 public:
  Pairing(const VerifyRequest& request, const VerifyFiles& given, Monitor& monitor);

  Verification score(Monitor& monitor) const;
  std::vector<std::string> notes() const;

  const Recipe& recipe() const { return recipe_; }
  const Task& task() const { return task_; }
  /// In seasons, if the forecasts are.
  const Series& observed() const { return seasons_ ? *seasons_ : task_.target.series; }
  /// All that were read.
  const std::vector<std::string>& files() const { return files_; }
  /// The forecast files, as a message names them.
  const std::string& forecasts_name() const { return parties_.wanted; }
  bool has_only_chances() const { return only_chances_; }

  /// The latest forecast that is scored, what followed it, and the skill that was published with it.
  Forecast last_forecast() const { return with_references(issues_.back()); }
  Matrix<float> last_outcome() const { return outcome(issues_.back()); }
  Verification last_published_skill() const;

 private:
  struct Issue {
    size_t file, position;
    /// The row of the observations that lead 1 is for.
    size_t first_row;
  };

  Series read_observations(io::Source source, Monitor& monitor) const;
  void keep_stations_on_grid(Series& series, const std::vector<std::string>& positions);
  void keep_common_locations(Series& series);
  void check_observations(Period verified, Monitor& monitor);
  std::vector<Issue> issues_in(const io::ForecastSource& file, const LeadSteps& leads, size_t number) const;
  void find_issues(Monitor& monitor);
  Matrix<float> by_step(const Matrix<float>& by_lead, const LeadSteps& leads) const;
  Forecast aligned(const Issue& issue) const;
  Forecast with_references(const Issue& issue) const;
  Matrix<float> outcome(const Issue& issue) const;

  ForecastFiles forecasts_;
  Parties parties_;
  Recipe recipe_;
  bool only_chances_, trust_values_, climatology_named_;
  /// Whether a grid is verified at stations, to which the references that it was issued with do not apply.
  bool at_stations_ = false;
  std::vector<std::string> files_, checking_notes_;
  Task task_;
  std::optional<Series> seasons_;
  /// The file's column for each location of the observations.
  std::vector<size_t> columns_;
  /// Of each file.
  std::vector<LeadSteps> leads_;
  size_t furthest_step_ = 0;
  /// The files that hold their references, and the forecasts that are not scored.
  size_t with_references_ = 0, outside_ = 0, repeated_ = 0;
  /// Absent if no reference need be fitted.
  std::optional<ReferencePeriod> period_;
  std::function<Reference(const Forecast&)> fitted_;
  std::vector<Issue> issues_;
};

}  // namespace eofcast::app
