#pragma once

#include <string>
#include <vector>

namespace eofcast {

/// One row of scores.csv.
struct Score {
  /// The forecast's name, "climatology" or "persistence".
  std::string model;
  /// "all", or the name of an index box.
  std::string region;
  /// From 1; 0 stands for all leads together.
  int lead = 0;
  std::string metric;
  double value = 0;
};

/// All that is known of how good a set of hindcasts was.
struct Verification {
  std::string model;
  size_t issues = 0;
  std::vector<Score> scores;
  /// One plain sentence, which says so when there is no skill.
  std::string verdict;

  /// NaN if there is no such score.
  double score(const std::string& of_model, const std::string& region, int lead, const std::string& metric) const;
};

}  // namespace eofcast
