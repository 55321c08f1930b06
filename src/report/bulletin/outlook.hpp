#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/bulletin.hpp"
#include "report/labels.hpp"
#include "transform/areas.hpp"

namespace eofcast::report {

/// What a map or a table says of one place. The first three are the terciles. `dry` is any place that has none.
enum class Lean { below, near, above, even, unskilled, dry, none };

/// A forecast for some places that have names.
struct PlaceGroup {
  enum class Kind { cells, stations, districts, indices };

  Kind kind;
  std::vector<std::string> names;
  Forecast forecast;
  /// Lead x place, by the score of the mask; missing where it is not known.
  Matrix<float> skill;
  /// For a review, as lead x place: the outcome, and for each tercile the share of the place that had it.
  Matrix<float> observed;
  std::vector<Matrix<float>> observed_terciles;
  /// Of districts.
  std::vector<double> covered = {};

  /// The tercile that most of a place had.
  std::optional<size_t> outcome(size_t lead, size_t place) const;
};

/// A bulletin's forecast, as its maps, tables and sentences all see it.
struct Outlook {
  /// The likeliest tercile must have this chance to be named, as on WMO's maps.
  static constexpr float least_chance = 0.4F;

  explicit Outlook(const Bulletin& source);

  Lean lean(const PlaceGroup& group, size_t lead, size_t place) const;
  /// The share of the area, or of the stations, at whose locations something holds.
  template <class Holds>
  double share(const Holds& holds) const {
    double part = 0, all = 0;
    for (size_t i = 0; i < whole.locations.size(); ++i) {
      part += holds(whole.locations[i]) ? whole.weights[i] : 0;
      all += whole.weights[i];
    }
    return part / all;
  }
  bool is_review() const { return !bulletin.observed.empty(); }
  bool has_heatwaves() const { return !bulletin.forecast.heatwaves.chances.empty(); }
  std::string valid(size_t lead) const { return valid_label(bulletin.forecast.valid_time[lead], bulletin.task.target); }
  /// A value of the variable, and a difference of two, as the tables give them.
  std::string value_text(float value) const;
  std::string difference_text(float value) const;
  /// Those of `value_text`; empty for a date or a pure number.
  std::string units() const;

  const Bulletin& bulletin;
  Variable variable;
  Wording wording;
  /// The name of the mask's score in the verification, and the value that it must pass.
  std::string metric;
  float least_skill;
  /// The target's own locations.
  PlaceGroup locations;
  /// Those with a forecast and, if any are given, within the districts.
  Area whole;
  /// Those of the indices, districts and stations that there are.
  std::vector<PlaceGroup> groups;
  int decimals = 1;
};

/// The districts after the area that they make up together or, for a grid with none, that area alone.
std::vector<Area> areas_with_whole(const Boundaries& boundaries, const Space& space, const Forecast& forecast);

/// Lead x location: a score of the hindcast, which is missing where it is not known.
Matrix<float> skill_at_locations(const Verification& skill, const std::string& metric, const Space& space,
                                 size_t leads);

/// As `percent_text`, but never certain.
std::string chance_text(double chance);
/// "45%", or a dash.
std::string percent_text(double share);

}  // namespace eofcast::report
