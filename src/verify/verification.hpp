#pragma once

#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "data/calendar.hpp"
#include "data/forecast.hpp"
#include "data/space.hpp"

namespace eofcast {

/// One row of scores.csv. A score that cannot be had, such as the coverage of a forecast with no interval, has no row.
struct Score {
  /// The forecast's name, "climatology" or "persistence".
  std::string model;
  /// "all", or the name of an index box.
  std::string region;
  /// From 1; 0 stands for all leads together.
  int lead = 0;
  /// A name from `metrics()`. The 95% interval of a skill has "_lower" and "_upper" after the name.
  std::string metric;
  double value = 0;
};

/// A score of the forecast over the issues whose `init` lies in one calendar month.
struct MonthScore {
  int month = 1;  ///< 1 to 12
  Score score;
};

/// How the probabilities of one tercile category fared.
struct CategoryDiagram {
  /// The ROC curve, from (0, 0) to (1, 1) as the probability needed for a warning falls by 0.05.
  std::vector<double> false_alarm_rate, hit_rate;
  /// For each tenth of probability: its mean, how often the category followed (both NaN if never forecast), and
  /// its share of the forecasts, which is the sharpness.
  std::vector<double> probability, frequency, share;
};

struct Diagrams {
  std::string region;
  int lead = 0;
  /// Below, near and above normal; empty without probabilities.
  std::vector<CategoryDiagram> categories;
  /// The share of observations at each rank among the members, or else in each tenth of the distribution.
  std::vector<double> ranks;
};

/// One score of the forecast at each place.
struct ScoreMap {
  std::string metric;
  Matrix<float> values;  ///< lead x location of `Verification::map_space`
};

/// The hindcasts of one series. Every matrix is issue x lead.
struct Track {
  std::string name;
  Estimate forecast;
  Matrix<float> observed, climatology;
};

/// All that is known of how good a set of hindcasts was.
struct Verification {
  std::string model;
  size_t issues = 0;
  std::vector<Score> scores;
  /// One plain sentence, which says so when there is no skill.
  std::string verdict;
  /// Whether the forecast is shown to beat climatology, over all leads or at the first.
  bool skilful = false;

  size_t leads = 0;
  /// Empty if all issues share a month.
  std::vector<MonthScore> by_start_month;
  std::vector<Diagrams> diagrams;
  /// The target's locations, or every few of them where leads x locations is huge.
  Space map_space;
  std::vector<ScoreMap> maps;
  /// Each index box, then the first few stations or the area mean of a grid.
  std::vector<Track> tracks;
  Matrix<Instant> valid_time;  ///< issue x lead

  /// NaN if there is no such score.
  double score(const std::string& of_model, const std::string& region, int lead, const std::string& metric) const;
  /// Null if there is no such map.
  const ScoreMap* map(const std::string& metric) const;

  /// Only what a bulletin shows of it: the verdict, the main scores and their maps, and the first and last times.
  Archive save() const;
  static Verification load(const Archive& archive);
};

}  // namespace eofcast
